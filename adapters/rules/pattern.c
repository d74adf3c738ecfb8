#include "adapters/rules/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdlib.h>

#include "base/alloc.h"

/* A pattern that backtracks without end must not stall a campaign. */
#define MAX_MATCH_STEPS 200000

struct pattern {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *limits;
	struct bytes text; /* last searched */
	int result;
};

static PCRE2_SPTR never_null(struct bytes text)
{
	return text.data ? text.data : (PCRE2_SPTR) "";
}

struct pattern *pattern_create(struct bytes source, struct error *err)
{
	int fault;
	PCRE2_SIZE offset;
	pcre2_code *code = pcre2_compile(never_null(source), source.size,
	                                 PCRE2_MULTILINE | PCRE2_NEVER_UTF, &fault, &offset, NULL);
	if (!code) {
		PCRE2_UCHAR reason[160];
		pcre2_get_error_message(fault, reason, sizeof reason);
		error_set(err, 0, "faulty regular expression: %s, after %zu characters",
		          (const char *)reason, offset);
		return NULL;
	}
	/* Where this fails, PCRE2 interprets the pattern instead. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);

	struct pattern *pattern = alloc_zeroed(1, sizeof *pattern);
	pattern->code = code;
	pattern->match = pcre2_match_data_create_from_pattern(code, NULL);
	pattern->limits = pcre2_match_context_create(NULL);
	if (!pattern->match || !pattern->limits) {
		pattern_destroy(pattern);
		error_set(err, ENOMEM, "cannot prepare a regular expression");
		return NULL;
	}
	pcre2_set_match_limit(pattern->limits, MAX_MATCH_STEPS);
	return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_context_free(pattern->limits);
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	free(pattern);
}

bool pattern_has_group(const struct pattern *pattern, const char *name)
{
	return pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name) > 0;
}

bool pattern_find(struct pattern *pattern, struct bytes text, size_t start)
{
	pattern->text = (struct bytes){ never_null(text), text.size };
	pattern->result = pcre2_match(pattern->code, pattern->text.data, text.size, start, 0,
	                              pattern->match, pattern->limits);
	return pattern->result > 0;
}

bool pattern_gave_up(const struct pattern *pattern)
{
	return pattern->result < PCRE2_ERROR_NOMATCH;
}

struct bytes pattern_match(const struct pattern *pattern)
{
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
	return bytes_slice(pattern->text, size_min(bounds[0], bounds[1]), bounds[1]);
}

bool pattern_group(const struct pattern *pattern, const char *name, struct bytes *group)
{
	int number = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name);
	if (number <= 0)
		return false;
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match) + 2 * (size_t)number;
	if (bounds[0] == PCRE2_UNSET)
		return false;
	*group = bytes_slice(pattern->text, bounds[0], bounds[1]);
	return true;
}

void pattern_escape(struct buffer *source, struct bytes text)
{
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = text.data[i];
		if (!isprint(byte))
			buffer_append_format(source, "\\x%02x", byte);
		else if (strchr("\\^$.|?*+()[]{}", byte))
			buffer_append_format(source, "\\%c", byte);
		else
			buffer_append_byte(source, byte);
	}
}

bool pattern_list_add(struct pattern_list *list, struct bytes source, struct error *err)
{
	struct pattern *pattern = pattern_create(source, err);
	if (!pattern)
		return false;
	list->items = alloc_resize(list->items, list->count + 1, sizeof *list->items);
	list->items[list->count++] = pattern;
	return true;
}

void pattern_list_finish(struct pattern_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		pattern_destroy(list->items[i]);
	free(list->items);
	*list = (struct pattern_list){ 0 };
}

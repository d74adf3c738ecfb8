#include "adapters/rules/learned.h"

#include <ctype.h>

#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/escape.h"

/* In the order of their enums. */
static const char *const summary_names[] = { "varies", "incomplete", "incorrect",
	                                     "maybe-incomplete", "maybe-incorrect" };
static const char *const where_names[] = { "somewhere", "binary",     "last-token",
	                                   "last-line", "open-quote", "earlier" };

static const struct {
	uint8_t symbol;
	const char *spelling;
} placeholders[] = { { SHAPE_NUMBER, "{n}" }, { SHAPE_ECHO, "{echo}" }, { '{', "{{" } };

static void print_shape_text(const struct shape *shape, struct buffer *text)
{
	struct buffer spelled = { 0 };
	for (const char *at = shape->text; *at; at++) {
		size_t i = 0;
		while (i < COUNT_OF(placeholders) && placeholders[i].symbol != (uint8_t)*at)
			i++;
		if (i < COUNT_OF(placeholders))
			buffer_append(&spelled, bytes_of_string(placeholders[i].spelling));
		else
			buffer_append_byte(&spelled, (uint8_t)*at);
	}
	escape_quoted(text, buffer_view(&spelled), ESCAPE_C);
	buffer_append_byte(text, '\n');
	buffer_finish(&spelled);
}

static void print_refuted(const struct evidence *evidence, struct buffer *text)
{
	uint8_t endings[BYTE_CLASSES];
	size_t count = 0;
	for (unsigned ending = 0; ending < BYTE_CLASSES; ending++)
		if (evidence->refuted_endings >> ending & 1)
			endings[count++] = evidence_class_example(ending);
	if (count == 0)
		return;
	buffer_append_format(text, "viable-after = ");
	escape_quoted(text, (struct bytes){ endings, count }, ESCAPE_C);
	buffer_append_byte(text, '\n');
}

static void print_shape(const struct shape *shape, struct buffer *text)
{
	if (shape->group == SHAPE_GROUP_ACCEPTED && shape->text[0]) {
		buffer_append_format(text, "warning = ");
		print_shape_text(shape, text);
	}
	for (size_t where = 0; where < WHERE_COUNT; where++) {
		const struct evidence *evidence = &shape->evidence[where];
		if (evidence->all.viable + evidence->all.dead == 0)
			continue;
		buffer_append_format(text, "%s = ", summary_names[evidence_summary(evidence)]);
		if (shape->group == SHAPE_GROUP_ANY_STATUS)
			buffer_append_format(text, "any %s ", where_names[where]);
		else
			buffer_append_format(text, "%u %s ", shape->group, where_names[where]);
		print_shape_text(shape, text);
		print_refuted(evidence, text);
		if (evidence->long_junk_credit > 0)
			buffer_append_format(text, "needs = long-junk\n");
	}
}

void learned_print(const struct shapes *shapes, struct buffer *text)
{
	size_t start = text->size;
	buffer_append_format(
		text,
		"\n[learned]\n"
		"# What tests have shown so far: verdict = status, place of the error, message.\n"
		"# 'varies' and 'maybe' are still tested input by input. bfuzz rechecks and\n"
		"# rewrites this part, so to fix a verdict, add a rule above.\n");
	size_t heading_end = text->size;
	for (size_t i = 0; i < shapes_count(shapes); i++)
		print_shape(shapes_at(shapes, i), text);
	if (text->size == heading_end)
		text->size = start;
}

static void replace_placeholders(struct bytes spelled, struct buffer *symbols)
{
	while (spelled.size > 0) {
		uint8_t symbol = isprint(spelled.data[0]) ? spelled.data[0] : '?';
		size_t used = 1;
		for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
			struct bytes spelling = bytes_of_string(placeholders[i].spelling);
			if (text_starts_with(spelled, spelling)) {
				symbol = placeholders[i].symbol;
				used = spelling.size;
			}
		}
		buffer_append_byte(symbols, symbol);
		spelled = bytes_slice(spelled, used, spelled.size);
	}
}

static struct shape *read_shape(struct shapes *shapes, unsigned group, struct bytes quoted,
                                struct error *err)
{
	struct buffer spelled = { 0 }, symbols = { 0 };
	struct shape *shape = NULL;
	if (text_unquote(&spelled, text_trim(quoted), err)) {
		replace_placeholders(buffer_view(&spelled), &symbols);
		if (symbols.size <= SHAPE_MAX_LINE_BYTES)
			shape = shapes_add(shapes, group, buffer_view(&symbols));
		if (!shape)
			error_set(err, 0, "there may be at most %d messages, of %d bytes each",
			          SHAPES_MAX, SHAPE_MAX_LINE_BYTES);
	}
	buffer_finish(&spelled);
	buffer_finish(&symbols);
	return shape;
}

static struct bytes next_word(struct bytes *rest)
{
	*rest = text_trim(*rest);
	size_t size = 0;
	while (size < rest->size && !isspace(rest->data[size]))
		size++;
	struct bytes word = bytes_slice(*rest, 0, size);
	*rest = bytes_slice(*rest, size, rest->size);
	return word;
}

static bool read_summary(struct shapes *shapes, enum summary summary, struct bytes value,
                         struct evidence **last, struct error *err)
{
	struct bytes status = next_word(&value), place = next_word(&value);
	uint32_t group = SHAPE_GROUP_ANY_STATUS;
	if (!text_is(status, "any") && (!text_to_number(status, &group) || group > UINT8_MAX))
		return fail(err, "the value must start with an exit status, or 'any'");
	size_t where = 0;
	while (where < WHERE_COUNT && !text_is(place, where_names[where]))
		where++;
	if (where == WHERE_COUNT)
		return fail(err, "after the status comes one of: somewhere, binary, last-token, "
		                 "last-line, open-quote, earlier");
	struct shape *shape = read_shape(shapes, group, value, err);
	if (!shape)
		return false;
	*last = &shape->evidence[where];
	evidence_assume(*last, summary);
	return true;
}

static bool read_refuted(struct evidence *evidence, struct bytes value, struct error *err)
{
	struct buffer endings = { 0 };
	bool read = text_unquote(&endings, value, err);
	for (size_t i = 0; i < endings.size; i++)
		evidence->refuted_endings |= UINT64_C(1) << evidence_class(endings.data[i]);
	buffer_finish(&endings);
	return read;
}

bool learned_read(struct shapes *shapes, struct bytes key, struct bytes value,
                  struct evidence **last, struct error *err)
{
	for (size_t summary = 0; summary < COUNT_OF(summary_names); summary++)
		if (text_is(key, summary_names[summary]))
			return read_summary(shapes, (enum summary)summary, value, last, err);
	if (text_is(key, "warning"))
		return read_shape(shapes, SHAPE_GROUP_ACCEPTED, value, err) != NULL;
	if (*last && text_is(key, "viable-after"))
		return read_refuted(*last, value, err);
	if (*last && text_is(key, "needs") && text_is(value, "long-junk")) {
		evidence_credit_long_junk(*last);
		return true;
	}
	return fail(err, "[learned] takes warning, or a verdict (incomplete, incorrect, varies, "
	                 "maybe-incomplete, maybe-incorrect) and after that viable-after and "
	                 "'needs = long-junk'");
}

/* noise.c: find what differs between two runs of one input: ids, addresses, times. */
#include "adapters/infer/study.h"
#include "base/ascii.h"

#define REPEATED_PROBES 8
#define MAX_NOISE_PATTERNS 6
#define MAX_CONTEXT_BYTES 16

/* A clock's seconds seldom change between two runs, but they will in a campaign. */
static const char time_of_day[] = "\\b\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?";

static bool is_id_byte(struct bytes text, size_t at)
{
	if (at >= text.size)
		return false;
	bool joins = (text.data[at] == '-' || text.data[at] == '.') && at > 0 &&
	             at + 1 < text.size && is_word_byte(text.data[at - 1]) &&
	             is_word_byte(text.data[at + 1]);
	return is_word_byte(text.data[at]) || joins;
}

static size_t id_end(struct bytes text, size_t at)
{
	while (is_id_byte(text, at))
		at++;
	return at;
}

/* The field that ends at start, or the word before if a space ends there. */
static struct bytes context_before(struct bytes text, size_t start)
{
	size_t from = start;
	if (from > 0 && text.data[from - 1] == ' ')
		from--;
	while (from > 0 && start - from < MAX_CONTEXT_BYTES && !is_space(text.data[from - 1]))
		from--;
	return bytes_slice(text, from, start);
}

/* Describes the word in which the texts first differ. False if they differ in another way. */
static bool describe_difference(struct bytes one, struct bytes other, struct buffer *pattern)
{
	size_t start = bytes_common_start(one, other);
	while (start > 0 && (is_id_byte(one, start - 1) || is_id_byte(other, start - 1)))
		start--;
	if (id_end(one, start) == start || id_end(other, start) == start)
		return false;
	struct bytes context = context_before(one, start);
	if (context.data == one.data || context.data[-1] == '\n')
		buffer_append_byte(pattern, '^');
	append_text_pattern(pattern, context);
	buffer_append_format(pattern, "\\K\\w+(?:[-.]\\w+)*");
	return true;
}

static void add_noise(struct study *study, struct bytes pattern)
{
	struct buffer *part = &study->parts[PART_NOISE];
	if (part->size == 0)
		buffer_append_format(part, "\n# Text that changes from run to run.\n");
	buffer_append_format(part, "noise = %.*s\n", (int)pattern.size, (const char *)pattern.data);
	study_redraft(study);
}

static void mask_differences(struct study *study, const struct note *first,
                             const struct note *second, enum source stream)
{
	struct buffer one = { 0 }, other = { 0 }, pattern = { 0 };
	while (study->adapter->message.noise.count < MAX_NOISE_PATTERNS &&
	       !bytes_equal(study_masked(study, first, stream, &one),
	                    study_masked(study, second, stream, &other))) {
		pattern.size = 0;
		if (!describe_difference(buffer_view(&one), buffer_view(&other), &pattern) ||
		    bytes_contain(buffer_view(&study->parts[PART_NOISE]), buffer_view(&pattern)))
			break;
		add_noise(study, buffer_view(&pattern));
	}
	buffer_finish(&one);
	buffer_finish(&other);
	buffer_finish(&pattern);
}

static void mask_time_of_day(struct study *study)
{
	struct error unused;
	struct pattern *pattern = pattern_create(bytes_of_string(time_of_day), &unused);
	const struct observation *response = &study->probes[0].note->response;
	if (pattern &&
	    (pattern_find(pattern, response->out, 0) || pattern_find(pattern, response->err, 0)))
		add_noise(study, bytes_of_string(time_of_day));
	pattern_destroy(pattern);
}

void infer_noise(struct study *study)
{
	if (study->probe_count < REPEATED_PROBES)
		return;
	mask_time_of_day(study);
	const struct note *firsts[REPEATED_PROBES], *seconds[REPEATED_PROBES];
	for (size_t i = 0; i < REPEATED_PROBES; i++) {
		firsts[i] = study->probes[i * (study->probe_count / REPEATED_PROBES)].note;
		seconds[i] = notebook_ask_again(&study->notebook, firsts[i]);
	}
	notebook_run(&study->notebook);
	for (size_t i = 0; i < REPEATED_PROBES; i++) {
		if (seconds[i]->response.end != RUN_EXITED)
			continue;
		mask_differences(study, firsts[i], seconds[i], SOURCE_STDERR);
		mask_differences(study, firsts[i], seconds[i], SOURCE_STDOUT);
	}
}

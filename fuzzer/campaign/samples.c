#include "campaign/samples.h"

#include "base/complaint.h"
#include "base/escape.h"
#include "target/quote.h"

#define MAX_SAMPLES_NAMED 20
#define SHOWN_PATH_BYTES 200

void samples_gather(const struct bytes_list *given, const struct queue *queue,
                    struct bytes_list *samples)
{
	struct hash_map hashes = { 0 };
	for (size_t i = 0; i < given->count; i++)
		if (hash_map_add(&hashes, bytes_hash(given->items[i], 0)))
			bytes_list_add(samples, given->items[i]);
	struct buffer input = { 0 };
	struct error ignored; /* someone removed the file; the search can do without */
	for (size_t i = 0; i < queue->names.count; i++)
		if (bytes_contain(queue->names.items[i],
		                  bytes_of_string("op:" SEARCH_SAMPLE_REASON)) &&
		    queue_read(queue, i, &input, &ignored) &&
		    hash_map_add(&hashes, bytes_hash(buffer_view(&input), 0)))
			bytes_list_add(samples, buffer_view(&input));
	buffer_finish(&input);
	hash_map_finish(&hashes);
}

size_t samples_length_limit(const struct bytes_list *samples, const struct adapter *adapter)
{
	size_t most =
		RUN_MAX_INPUT_BYTES - adapter_prefix(adapter).size - adapter_suffix(adapter).size;
	size_t limit = 0;
	for (size_t i = 0; i < samples->count; i++)
		limit = size_max(limit, 2 * samples->items[i].size);
	return size_min(limit, most);
}

static bool is_in_alphabet(const struct search_options *search, uint8_t byte)
{
	struct bytes wanted = { &byte, 1 };
	bool is_in = search->alphabet.size == 0 || bytes_contain(search->alphabet, wanted);
	for (size_t i = 0; i < search->tokens.count && !is_in; i++)
		is_in = bytes_contain(search->tokens.items[i], wanted);
	return is_in;
}

/* Appends why the search may not try the input, if that is so. */
static bool is_left_out(const struct search_options *search, struct bytes input, struct buffer *why)
{
	size_t at = bytes_common_start(input, search->prefix) == search->prefix.size
	                    ? search->prefix.size
	                    : 0;
	size_t size = input.size + search->prefix.size - at;
	while (at < input.size && is_in_alphabet(search, input.data[at]))
		at++;
	if (size > search->max_len)
		buffer_append_format(
			why,
			"its %s bytes are over --max-len, so only its words and its start are used",
			text_of_count(size).text);
	else if (at < input.size)
		buffer_append_format(why, "its byte 0x%02x at offset %zu is not in --alphabet",
		                     input.data[at], at);
	return size > search->max_len || at < input.size;
}

static void explain_rejection(struct oracle *oracle, struct bytes whole,
                              const struct observation *response, struct buffer *why)
{
	struct quote quote = { 0 };
	struct observation fresh;
	quote_take(&quote, oracle->executor, response);
	if (text_tells_of_denial(buffer_view(&quote.output)) &&
	    budgeted_runner_run_fresh(oracle->runner, whole, oracle->options.executor.timeout_ms,
	                              NULL, &fresh))
		quote_add_refusal(&quote, oracle->executor, NULL);
	quote_print(&quote, why);
	if (quote.remedy.size)
		buffer_append_format(why, ". %s", buffer_string(&quote.remedy));
	quote_finish(&quote);
}

enum sample_fate {
	SAMPLE_VALID,
	SAMPLE_REJECTED,
	SAMPLE_LEFT_OUT,
	SAMPLE_NOT_RUN, /* the work is over */
};

static enum sample_fate try_sample(struct oracle *oracle, const struct search_options *search,
                                   struct bytes sample, struct buffer *why)
{
	struct bytes input = oracle_unwrap(oracle, sample);
	if (is_left_out(search, input, why))
		return SAMPLE_LEFT_OUT;
	struct buffer prefixed = { 0 }, wrapped = { 0 };
	if (bytes_common_start(input, search->prefix) < search->prefix.size)
		buffer_append(&prefixed, search->prefix);
	buffer_append(&prefixed, input);
	struct bytes whole = oracle_wrap(oracle, buffer_view(&prefixed), &wrapped);
	struct runner runner = budgeted_runner_interface(oracle->runner);
	struct observation response;
	enum sample_fate fate = SAMPLE_VALID;
	if (!runner.run(runner.context, &whole, 1, RUN_PLAIN, &response) ||
	    oracle->budget->reason != STOP_NOT_YET) {
		fate = SAMPLE_NOT_RUN;
	} else if (response.end == RUN_SKIPPED) {
		fate = SAMPLE_LEFT_OUT;
		buffer_append_format(why, "it is too long to pass to the target, or holds a NUL");
	} else if (!judge_accepts(oracle->judge, whole, &response)) {
		fate = SAMPLE_REJECTED;
		buffer_append_format(why, prefixed.size > input.size ? "after --prefix, it got "
		                                                     : "it got ");
		explain_rejection(oracle, whole, &response, why);
	}
	buffer_finish(&prefixed);
	buffer_finish(&wrapped);
	return fate;
}

void samples_report(struct oracle *oracle, const struct bytes_list *samples,
                    const struct bytes_list *paths, const struct search_options *search,
                    struct bytes_list *lines)
{
	size_t counts[SAMPLE_NOT_RUN + 1] = { 0 };
	struct buffer line = { 0 }, why = { 0 };
	for (size_t i = 0; i < samples->count && counts[SAMPLE_NOT_RUN] == 0; i++) {
		line.size = why.size = 0;
		enum sample_fate fate = try_sample(oracle, search, samples->items[i], &why);
		counts[fate]++;
		if (why.size == 0 || counts[fate] > MAX_SAMPLES_NAMED)
			continue;
		buffer_append_format(&line, "sample ");
		escape_for_display(&line, paths->items[i], SHOWN_PATH_BYTES);
		buffer_append_format(&line, " is %s: %s",
		                     fate == SAMPLE_REJECTED ? "rejected" : "left out",
		                     buffer_string(&why));
		bytes_list_add(lines, buffer_view(&line));
	}
	line.size = 0;
	buffer_append_format(&line, "samples: %zu valid, %zu rejected, %zu left out",
	                     counts[SAMPLE_VALID], counts[SAMPLE_REJECTED],
	                     counts[SAMPLE_LEFT_OUT]);
	if (counts[SAMPLE_VALID] > SEARCH_MAX_WHOLE_SAMPLES)
		buffer_append_format(
			&line, "; those after the first %d are kept only if they add something",
			SEARCH_MAX_WHOLE_SAMPLES);
	if (samples->count > 0 && counts[SAMPLE_NOT_RUN] == 0)
		bytes_list_add(lines, buffer_view(&line));
	buffer_finish(&line);
	buffer_finish(&why);
}

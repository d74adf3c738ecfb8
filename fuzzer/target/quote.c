#include "target/quote.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/complaint.h"
#include "base/escape.h"
#include "base/rng.h"

enum {
	KEPT_HALF_BYTES = 1024, /* of each stream's start and end */
	SHOWN_HALF_BYTES = 150,
};

static void append_masked(struct buffer *output, struct bytes text, const char *path)
{
	for (const uint8_t *found;
	     path && text.size && (found = memmem(text.data, text.size, path, strlen(path)));) {
		size_t at = (size_t)(found - text.data);
		buffer_append(output, bytes_slice(text, 0, at));
		buffer_append(output, bytes_of_string("@@"));
		text = bytes_slice(text, at + strlen(path), text.size);
	}
	buffer_append(output, text);
}

static void append_stream(struct buffer *output, struct bytes stream, const char *path)
{
	if (stream.size > 2 * KEPT_HALF_BYTES) {
		append_masked(output, bytes_slice(stream, 0, KEPT_HALF_BYTES), path);
		buffer_append(output, bytes_of_string(" ... "));
		stream = bytes_slice(stream, stream.size - KEPT_HALF_BYTES, stream.size);
	}
	append_masked(output, stream, path);
	buffer_append_byte(output, '\n');
}

static void append_write_remedy(struct buffer *text, const char *path)
{
	int folder_size = (int)(strrchr(path, '/') - path);
	char *folder = alloc_format("%.*s", folder_size ? folder_size : 1, path);
	buffer_append_format(text, "a write to ");
	escape_for_display(text, bytes_of_string(path), strlen(path));
	buffer_append_format(text, ", which --writable ");
	text_append_shell_word(text, folder);
	buffer_append_format(text, " allows");
	free(folder);
}

static bool is_named(const struct refusal *refusal, struct bytes output)
{
	if (refusal->kind == REFUSED_WRITE)
		return bytes_contain(output, bytes_of_string(basename(refusal->path)));
	return refusal->kind == REFUSED_NETWORK && bytes_contain(output, bytes_of_string("socket"));
}

/* Programs try much that they can do without, so the refusal to name is one that the output names,
 * or else the last. */
static const struct refusal *pick_refusal(const struct refusals *refusals,
                                          const struct refusals *usual, struct bytes output)
{
	bool is_denied = text_tells_of_denial(output);
	const struct refusal *picked = NULL;
	for (size_t i = 0; i < refusals->count; i++) {
		const struct refusal *refusal = &refusals->items[i];
		if (is_named(refusal, output))
			return refusal;
		if (!is_denied && usual && refusals_have(usual, refusal))
			continue;
		if (refusal->kind != REFUSED_LOCAL_SOCKET || (!picked && is_denied))
			picked = refusal;
	}
	return picked;
}

void quote_add_refusal(struct quote *quote, const struct executor *executor,
                       const struct refusals *usual)
{
	static const char *const remedies[] = {
		[REFUSED_NETWORK] = "a network socket, which --allow-network allows",
		[REFUSED_LOCAL_SOCKET] = "a local socket, which --allow-network allows",
		[REFUSED_SIGNAL] = "a signal to another process, which --allow-signals allows",
		[REFUSED_FILE_SIZE] = "so large a file, which --file-limit none allows",
	};
	const struct refusal *refusal =
		pick_refusal(executor_refusals(executor), usual, buffer_view(&quote->output));
	if (!refusal || quote->remedy.size)
		return;
	buffer_append_format(&quote->remedy, "Confinement refused it ");
	if (refusal->kind == REFUSED_WRITE)
		append_write_remedy(&quote->remedy, refusal->path);
	else
		buffer_append(&quote->remedy, bytes_of_string(remedies[refusal->kind]));
}

static struct short_text text_of_ending(const struct observation *seen)
{
	struct short_text ending = { "a time-out" };
	if (seen->is_waiting)
		snprintf(ending.text, sizeof ending.text, "no exit");
	else if (seen->end == RUN_EXITED || seen->is_reported)
		snprintf(ending.text, sizeof ending.text, "exit status %d", seen->code);
	else if (seen->end == RUN_SIGNALED)
		ending = text_of_signal(seen->code);
	else if (seen->end == RUN_SKIPPED)
		snprintf(ending.text, sizeof ending.text, "no run");
	return ending;
}

void quote_take(struct quote *quote, const struct executor *executor,
                const struct observation *observation)
{
	quote->status = observation->end == RUN_EXITED ? observation->code : -1;
	quote->ending = text_of_ending(observation);
	quote->output.size = quote->remedy.size = 0;
	append_stream(&quote->output, observation->err, executor_input_path(executor));
	append_stream(&quote->output, observation->out, executor_input_path(executor));
	if (text_tells_of_no_memory(buffer_view(&quote->output)))
		buffer_append_format(&quote->remedy,
		                     "It may have met the limit on memory, which -m none lifts");
}

bool quote_has_words(const struct quote *quote)
{
	/* Each stream is followed by a newline. */
	return quote->output.size > strlen("\n\n");
}

void quote_copy(struct quote *copy, const struct quote *quote)
{
	copy->status = quote->status;
	copy->ending = quote->ending;
	copy->output.size = copy->remedy.size = 0;
	buffer_append(&copy->output, buffer_view(&quote->output));
	buffer_append(&copy->remedy, buffer_view(&quote->remedy));
}

void quote_finish(struct quote *quote)
{
	buffer_finish(&quote->output);
	buffer_finish(&quote->remedy);
}

static uint64_t hash_line(struct bytes line)
{
	uint64_t hash = 1;
	for (size_t i = 0; i < line.size; i++)
		if (!is_digit(line.data[i]))
			hash = mix_bits(hash + line.data[i]);
	return hash;
}

uint64_t quote_hash(const struct quote *quote)
{
	return hash_line(buffer_view(&quote->output));
}

void banners_learn(struct banners *banners, const struct quote *quote)
{
	struct hash_map own = { 0 };
	for (struct bytes rest = buffer_view(&quote->output), line; text_next_line(&rest, &line);)
		if (line.size && hash_map_add(&own, hash_line(line)))
			++*hash_map_at(&banners->lines, hash_line(line));
	banners->quotes += own.count > 0;
	hash_map_finish(&own);
}

static bool is_banner(const struct banners *banners, struct bytes line)
{
	const uint64_t *holders = banners ? hash_map_find(&banners->lines, hash_line(line)) : NULL;
	return holders && *holders > 1 && *holders * 3 > banners->quotes * 2;
}

static void join_lines(struct bytes rest, const struct banners *banners, bool keeps_complaints,
                       struct buffer *joined)
{
	for (struct bytes line; text_next_line(&rest, &line);) {
		if (line.size == 0 ||
		    (is_banner(banners, line) && !(keeps_complaints && text_complains(line))))
			continue;
		buffer_append(joined, bytes_of_string(joined->size ? " | " : ""));
		buffer_append(joined, line);
	}
}

void quote_print_words(const struct quote *quote, const struct banners *banners,
                       bool keeps_complaints, struct buffer *text)
{
	struct buffer joined = { 0 };
	join_lines(buffer_view(&quote->output), banners, keeps_complaints, &joined);
	if (joined.size == 0)
		join_lines(buffer_view(&quote->output), NULL, true, &joined);
	struct bytes words = buffer_view(&joined);
	if (words.size > 2 * SHOWN_HALF_BYTES) {
		escape_for_display(text, words, SHOWN_HALF_BYTES);
		words = bytes_slice(words, words.size - SHOWN_HALF_BYTES, words.size);
	}
	escape_for_display(text, words, words.size);
	buffer_finish(&joined);
}

void quote_print(const struct quote *quote, struct buffer *text)
{
	struct buffer words = { 0 };
	quote_print_words(quote, NULL, true, &words);
	if (words.size)
		buffer_append_format(text, "%s and \"%s\"", quote->ending.text,
		                     buffer_string(&words));
	else
		buffer_append_format(text, "%s and no output", quote->ending.text);
	buffer_finish(&words);
}

static void print_stream(struct buffer *text, const char *name, struct bytes stream)
{
	while (stream.size) {
		const uint8_t *newline = memchr(stream.data, '\n', stream.size);
		size_t size = newline ? (size_t)(newline - stream.data) : stream.size;
		buffer_append_format(text, "\t%s: ", name);
		escape_for_display(text, bytes_slice(stream, 0, size), size);
		buffer_append_byte(text, '\n');
		stream = bytes_slice(stream, size_min(size + 1, stream.size), stream.size);
	}
}

void quote_print_whole(const struct executor *executor, const struct observation *observation,
                       struct buffer *text)
{
	struct quote quote = { 0 };
	quote_take(&quote, executor, observation);
	quote_add_refusal(&quote, executor, NULL);
	buffer_append_format(text, "\t%s\n", quote.ending.text);
	if (quote.remedy.size)
		buffer_append_format(text, "\t%s.\n", buffer_string(&quote.remedy));
	print_stream(text, "stdout", observation->out);
	print_stream(text, "stderr", observation->err);
	quote_finish(&quote);
}

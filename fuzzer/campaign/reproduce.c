#include "campaign/reproduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/rng.h"
#include "campaign/shrink.h"
#include "campaign/text.h"

bool reproduce(struct oracle *oracle, struct bytes input, struct outcome *outcome)
{
	struct crash_site site = { { 0 } };
	struct error err;
	*outcome = (struct outcome){ 0 };
	uint64_t start_us = clock_now_us();
	if (!executor_run_fresh(oracle->executor, input, oracle->options.executor.timeout_ms,
	                        &outcome->observation, &site, &err))
		return meter_fail(oracle->meter, &err);
	outcome->took_us = clock_now_us() - start_us;
	if (outcome->observation.end == RUN_SIGNALED)
		outcome->cause = cause_of_crash(&outcome->observation, site.place);
	return true;
}

/* The letters of the first line of a complaint, which stay as positions in it change. */
static uint64_t hash_message(const struct observation *observation)
{
	struct bytes rest =
		observation->err.size || !observation->code ? observation->err : observation->out;
	struct bytes line = { 0 };
	text_next_line(&rest, &line);
	uint64_t hash = 0;
	for (size_t i = 0; i < line.size; i++)
		if (is_letter(line.data[i]))
			hash = mix_bits(hash + line.data[i]);
	return hash;
}

struct trial {
	struct oracle *oracle;
	const struct outcome *wanted;
	uint64_t message;
	uint64_t deadline_us;
	bool slow; /* the input may take longer than the working limit to end as it does */
};

static bool ends_alike(const struct trial *trial, const struct observation *seen)
{
	const struct observation *wanted = &trial->wanted->observation;
	return seen->end == wanted->end && seen->code == wanted->code &&
	       (seen->end != RUN_EXITED || hash_message(seen) == trial->message);
}

/* The fast executor weeds out most candidates. Only a fresh process can tell a crash's place. */
static enum shrink_answer try_candidate(void *context, struct bytes candidate)
{
	const struct trial *trial = context;
	struct oracle *oracle = trial->oracle;
	if (clock_now_us() >= trial->deadline_us)
		return SHRINK_STOP;
	struct observation seen;
	struct error err;
	if (!executor_run(oracle->executor, &candidate, 1, RUN_PLAIN, &seen, &err)) {
		meter_fail(oracle->meter, &err);
		return SHRINK_STOP;
	}
	if (seen.end == RUN_TIMED_OUT && trial->wanted->observation.end == RUN_TIMED_OUT)
		return SHRINK_KEEPS;
	/* A slow way to the wanted end may just have passed the working limit. */
	if (!ends_alike(trial, &seen) && (seen.end != RUN_TIMED_OUT || !trial->slow))
		return SHRINK_LOSES;

	struct outcome fresh;
	if (!reproduce(oracle, candidate, &fresh))
		return SHRINK_STOP;
	bool same = ends_alike(trial, &fresh.observation) &&
	            strcmp(fresh.cause.text, trial->wanted->cause.text) == 0;
	return same ? SHRINK_KEEPS : SHRINK_LOSES;
}

bool reproduce_smaller(struct oracle *oracle, struct buffer *input, const struct outcome *wanted,
                       uint64_t deadline_us)
{
	struct trial trial = { oracle, wanted, hash_message(&wanted->observation), deadline_us,
		               wanted->took_us * 2 >
		                       meter_counts(oracle->meter)->working_timeout_ms *
		                               UINT64_C(1000) };
	return shrink(input, try_candidate, &trial);
}

static void append_piece(struct buffer *text, const char *start, size_t size)
{
	char *piece = alloc_format("%.*s", (int)size, start);
	if (size)
		text_append_shell_word(text, piece);
	free(piece);
}

/* With paths made absolute, the command works from any folder. */
static void append_word(struct buffer *text, const char *word, bool may_be_path)
{
	char *folder = may_be_path && word[0] != '/' && path_exists(word) ? getcwd(NULL, 0) : NULL;
	text_append_shell_word(text, folder ? path_join(folder, word).text : word);
	free(folder);
}

static void append_argument(struct buffer *text, const char *word, bool input_as_text)
{
	const char *mark = strstr(word, "@@");
	buffer_append_byte(text, ' ');
	if (!mark) {
		append_word(text, word, !path_is_folder(word));
		return;
	}
	append_piece(text, word, (size_t)(mark - word));
	buffer_append_format(text, input_as_text ? "\"$(cat \"$input\")\"" : "\"$input\"");
	append_piece(text, mark + 2, strlen(mark + 2));
}

char *reproduce_command(const struct executor_options *options)
{
	struct buffer text = { 0 };
	if (options->extension) {
		buffer_append_format(&text, "copy=$(mktemp --suffix=.");
		text_append_shell_word(&text, options->extension);
		buffer_append_format(&text, "); cp \"$input\" \"$copy\"; input=$copy; ");
	}
	uint64_t memory_bytes = options->confinement.memory_bytes;
	if (memory_bytes && memory_bytes != EXECUTOR_UNLIMITED)
		buffer_append_format(&text, "prlimit --as=%" PRIu64 " ", memory_bytes);

	append_word(&text, options->argv[0], strchr(options->argv[0], '/') != NULL);
	bool on_stdin = true;
	for (char *const *word = options->argv + 1; *word; word++) {
		append_argument(&text, *word, options->input_as_text);
		on_stdin &= !strstr(*word, "@@");
	}
	buffer_append_format(&text, on_stdin ? " < \"$input\"" : " < /dev/null");
	return (char *)buffer_string(&text);
}

static void append_stream(struct buffer *text, const char *heading, struct bytes stream)
{
	if (stream.size)
		buffer_append_format(text, "-- %s --\n", heading);
	while (stream.size) {
		const uint8_t *newline = memchr(stream.data, '\n', stream.size);
		size_t size = newline ? (size_t)(newline - stream.data) : stream.size;
		escape_for_display(text, bytes_slice(stream, 0, size), size);
		buffer_append_byte(text, '\n');
		stream = bytes_slice(stream, size_min(size + 1, stream.size), stream.size);
	}
}

char *reproduce_output(const struct observation *observation)
{
	struct buffer text = { 0 };
	append_stream(&text, "standard output", observation->out);
	append_stream(&text, "standard error", observation->err);
	return (char *)buffer_string(&text);
}

#include "campaign/ui/summary.h"

#include <stdio.h>

#include "base/text.h"

enum {
	MAX_FINDINGS_SHOWN = 10,
	MAX_RESPONSES_SHOWN = 5,
};

static void append_path(struct buffer *text, const char *folder, const char *name)
{
	text_append_shell_word(text, path_join(folder, name).text);
}

static void print_place(struct buffer *text, const char *label, const char *about, uint64_t count,
                        const char *folder, const char *name)
{
	char number[48];
	snprintf(number, sizeof number, "%s%s", about, text_of_count(count).text);
	buffer_append_format(text, "  %-14s %11s  ", label, number);
	append_path(text, folder, name);
	buffer_append_byte(text, '\n');
}

static void print_findings(const struct findings *findings, struct buffer *text)
{
	if (findings->count)
		buffer_append_format(text, "\nFindings, and how to reproduce them:\n");
	for (size_t i = 0; i < size_min(findings->count, MAX_FINDINGS_SHOWN); i++) {
		buffer_append_format(text, "  %s\n    ", findings->items[i].cause.text);
		finding_print_command(&findings->items[i], findings->instance, text);
		buffer_append_byte(text, '\n');
	}
	if (findings->count > MAX_FINDINGS_SHOWN)
		buffer_append_format(text, "  ... and %zu more in the report\n",
		                     findings->count - MAX_FINDINGS_SHOWN);
}

static void print_doubts(const struct status *status, struct buffer *text)
{
	const struct stats *stats = &status->stats;
	if (stats->unexamined_crashes)
		buffer_append_format(text,
		                     "Crashes that did not come again in a fresh process, or that "
		                     "there was no time for: %s.\n",
		                     text_of_count(stats->unexamined_crashes).text);
	if (stats->unexamined_slow)
		buffer_append_format(text,
		                     "Slow runs, unlike any known hang, that did not get the full "
		                     "time limit: %s.\n",
		                     text_of_count(stats->unexamined_slow).text);
	if (status->valid_inputs_fail)
		buffer_append_format(text, "\nWarning: " STATUS_VALID_INPUTS_FAIL "\n");
}

static void print_next_commands(const struct status *status, char *const *argv, struct buffer *text)
{
	buffer_append_format(text,
	                     "\nNext: the same command resumes. For a report:\n  bfuzz report ");
	text_append_shell_word(text, status->folder);
	buffer_append_byte(text, '\n');
	if (status->stats.corpus_count == 0)
		return;
	buffer_append_format(text, "To go on with AFL++ (leave out -n for an instrumented build):\n"
	                           "  afl-fuzz -n -i ");
	append_path(text, status->folder, "queue");
	if (status->stats.tokens) {
		buffer_append_format(text, " -x ");
		append_path(text, status->folder, DICTIONARY_NAME);
	}
	buffer_append_format(text, " -o afl-out -- ");
	text_append_shell_words(text, argv);
	buffer_append_byte(text, '\n');
}

void summary_print_responses(const struct status *status, struct buffer *text)
{
	response_table_summarise(&status->responses, MAX_RESPONSES_SHOWN, text);
}

void summary_print(const struct status *status, const struct store *store, enum stop_reason reason,
                   char *const *argv, struct buffer *text)
{
	const struct stats *stats = &status->stats;
	const char *folder = status->folder;
	buffer_append_format(
		text, "\nStopped because %s: %s runs in %s (%s/s, %s).\n", stop_reason_text(reason),
		text_of_count(stats->execs_done).text, text_of_duration(stats->run_time).text,
		text_of_count((uint64_t)stats->execs_per_sec).text, stats->target_mode);
	print_place(text, "valid inputs", status->valid_is_estimate ? "~" : "", stats->valid_inputs,
	            folder, VALID_LOG_NAME);
	print_place(text, "worth keeping", "", stats->corpus_count, folder, "queue/");
	if (status_has_blocks(status))
		print_place(text, "rejected, kept", "", stats->rejected_count, folder,
		            REJECTED_NAME "/");
	print_place(text, "tokens", "", stats->tokens, folder, DICTIONARY_NAME);
	print_place(text, "crashes", "", stats->saved_crashes, folder, "crashes/");
	print_place(text, "hangs", "", stats->saved_hangs, folder, "hangs/");
	if (stats->unexamined_crashes + stats->unexamined_slow)
		print_place(text, "unexamined", "",
		            stats->unexamined_crashes + stats->unexamined_slow, folder,
		            UNEXAMINED_NAME "/");
	if (status_has_blocks(status))
		buffer_append_format(
			text, "Of %s blocks, valid inputs reach %s and any input %s (%.1f%%).\n",
			text_of_count(stats->blocks_total).text,
			text_of_count(stats->blocks_valid).text,
			text_of_count(stats->blocks_any).text, stats_block_share(stats));
	summary_print_responses(status, text);
	if (stats->valid_inputs == 0) {
		buffer_append_format(text, "\nNo valid input was found: ");
		status_diagnose(status, text);
		buffer_append_byte(text, '\n');
	} else if (status->responses.advice[0]) {
		buffer_append_format(text, "%s.\n", status->responses.advice);
	}
	print_doubts(status, text);
	print_findings(&store->findings, text);
	oddities_print(&status->oddities, path_join(folder, INSTANCE_ADAPTER_NAME).text, text);
	print_next_commands(status, argv, text);
}

/* merge.c: `bfuzz merge`. */
#include "campaign/store/merge.h"
#include "base/text.h"
#include "cli/command.h"

static void print_growth(struct buffer *text, const char *label, uint64_t before, uint64_t after)
{
	buffer_append_format(text, "  %-14s %11s  (%s new)\n", label, text_of_count(after).text,
	                     text_of_count(after - before).text);
}

static bool print_result(const struct merge_request *request, const struct merge_result *result,
                         struct error *err)
{
	const struct stats *before = &result->before;
	const struct stats *after = &result->after;
	size_t count = request->sources->count;
	struct buffer text = { 0 };
	buffer_append_format(&text, "Merged %zu instance%s into ", count, count == 1 ? "" : "s");
	text_append_shell_word(&text, path_join(request->output, request->name).text);
	buffer_append_format(&text, ":\n");
	print_growth(&text, "valid inputs", before->valid_inputs, after->valid_inputs);
	print_growth(&text, "worth keeping", before->corpus_count, after->corpus_count);
	if (after->rejected_count)
		print_growth(&text, "rejected, kept", before->rejected_count,
		             after->rejected_count);
	print_growth(&text, "tokens", before->tokens, after->tokens);
	print_growth(&text, "crashes", before->saved_crashes, after->saved_crashes);
	print_growth(&text, "hangs", before->saved_hangs, after->saved_hangs);
	if (after->blocks_any)
		buffer_append_format(
			&text,
			"Of %s blocks, valid inputs reach at least %s and any input at least %s.\n",
			text_of_count(after->blocks_total).text,
			text_of_count(after->blocks_valid).text,
			text_of_count(after->blocks_any).text);
	if (result->capped)
		command_say(
			"a cap was reached, here or in a source, so " VALID_LOG_NAME " lacks some "
			"inputs and their count is an estimate. See --disk-cap and --memory-cap");
	bool ok = command_print(buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

static enum exit_status merge(const struct settings *settings, struct error *err)
{
	const struct campaign_options *campaign = &settings->campaign;
	struct bytes_list sources = { 0 };
	struct merge_request request = {
		.sources = &sources,
		.output = campaign->output,
		.name = campaign->name ? campaign->name : INSTANCE_DEFAULT_NAME,
		.caps = campaign->caps,
		.command_line = campaign->command_line,
	};
	bool ok = true;
	for (size_t i = 0; ok && i < settings->operand_count; i++)
		ok = instance_find_all(settings->operands[i], &sources, err);
	struct merge_result result;
	ok = ok && merge_instances(&request, &result, err) && print_result(&request, &result, err);
	bytes_list_finish(&sources);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command merge_command = {
	.name = "merge",
	.usage = "-o DIR [options] SOURCE...",
	.summary = "Gather several campaigns on one target into one",
	.description =
		"Adds the valid inputs, queues, rejected inputs, tokens and findings of each "
		"SOURCE, "
		"an output folder or one instance in it, to the campaign in DIR. The sources are "
		"only read, and merging again adds nothing twice.",
	.option_groups = OPTIONS_FOLDER,
	.operand = "source",
	.many_operands = true,
	.run = merge,
};

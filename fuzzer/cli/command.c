#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "campaign/text.h"

const struct command *command_at(size_t index)
{
	static const struct command *const commands[] = {
		&run_command,
		&check_command,
		&probe_command,
	};
	return index < COUNT_OF(commands) ? commands[index] : NULL;
}

void command_say(const char *line)
{
	struct buffer text = { 0 };
	text_append_message(&text, line);
	fputs(buffer_string(&text), stderr);
	buffer_finish(&text);
}

bool command_print(struct bytes text, struct error *err)
{
	if ((text.size && fwrite(text.data, text.size, 1, stdout) != 1) || fflush(stdout) != 0)
		return fail_errno(err, "cannot write to standard output");
	return true;
}

static void on_notice(void *context, const char *line)
{
	(void)context;
	command_say(line);
}

bool command_start_oracle(const struct settings *settings, struct budget *budget,
                          struct oracle *oracle, struct error *err)
{
	struct oracle_options options = settings->campaign.oracle;
	options.executor.notice = on_notice;
	budget_init(budget, settings->campaign.limits);
	return oracle_init(oracle, &options, budget, (struct meter_listener){ 0 }, err);
}

bool command_settle_adapter(const struct settings *settings, struct oracle *oracle,
                            struct error *err)
{
	if (settings->campaign.adapter)
		return oracle_load_adapter(oracle, settings->campaign.adapter, err);
	struct inference_report report = { 0 };
	if (!oracle_infer_adapter(oracle, &settings->campaign.samples, &report, err))
		return false;
	char *line = alloc_format("adapter: inferred (%s)", report.summary);
	command_say(line);
	free(line);
	if (report.advice[0])
		command_say(report.advice);
	return true;
}

bool command_explain_stop(const struct oracle *oracle, struct error *err)
{
	return meter_check(oracle->meter, err) &&
	       fail(err, "stopped because %s", stop_reason_text(oracle->budget->reason));
}

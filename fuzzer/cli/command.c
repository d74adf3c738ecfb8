#include "cli/command.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "campaign/store/folder.h"

const struct command *command_at(size_t index)
{
	static const struct command *const commands[] = {
		&run_command,       &check_command,    &probe_command,    &minimize_command,
		&repair_command,    &coverage_command, &report_command,   &merge_command,
		&enumerate_command, &learn_command,    &generate_command,
	};
	return index < COUNT_OF(commands) ? commands[index] : NULL;
}

void command_say(const char *format, ...)
{
	char line[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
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

static bool refuse_result_path(const char *path, int cause, struct error *err)
{
	return fail(err, "cannot write %s: %s. Name another file with -o", path, strerror(cause));
}

bool command_check_result_path(const struct settings *settings, const char *usual_path,
                               struct error *err)
{
	const char *path = settings->result_path ? settings->result_path : usual_path;
	if (strcmp(path, "-") == 0)
		return true;
	if (path_is_folder(path))
		return refuse_result_path(path, EISDIR, err);
	if (access(path, W_OK) == 0)
		return true;
	if (errno != ENOENT)
		return refuse_result_path(path, errno, err);
	char *copy = alloc_format("%s", path);
	bool ok = access(dirname(copy), W_OK) == 0 || refuse_result_path(path, errno, err);
	free(copy);
	return ok;
}

bool command_write_result(const struct settings *settings, const char *usual_path,
                          struct bytes result, struct error *err)
{
	const char *path = settings->result_path ? settings->result_path : usual_path;
	if (strcmp(path, "-") == 0)
		return command_print(result, err);
	FILE *file = fopen(path, "we");
	if (!file)
		return refuse_result_path(path, errno, err);
	bool written = result.size == 0 || fwrite(result.data, result.size, 1, file) == 1;
	if (fclose(file) != 0 || !written)
		return fail_errno(err, "cannot write %s", path);
	command_say("wrote %s", path);
	return true;
}

static void on_notice(void *context, const char *line)
{
	(void)context;
	command_say("%s", line);
}

bool command_start_oracle(const struct settings *settings, struct budget *budget,
                          struct oracle *oracle, struct error *err)
{
	struct oracle_options options = settings->campaign.oracle;
	options.executor.notice = on_notice;
	budget_init(budget, settings->campaign.limits);
	return oracle_init(oracle, &options, budget, (struct run_listener){ 0 }, err);
}

bool command_settle_adapter(const struct settings *settings, struct oracle *oracle,
                            struct error *err)
{
	if (settings->campaign.adapter)
		return oracle_load_adapter(oracle, settings->campaign.adapter, err);
	struct inference_report report = { 0 };
	if (!oracle_infer_adapter(oracle, &settings->campaign.samples,
	                          settings->campaign.search.prefix.size > 0, &report, err))
		return false;
	command_say("adapter: inferred (%s)", report.summary);
	if (report.advice[0])
		command_say("%s", report.advice);
	return true;
}

bool command_explain_stop(const struct oracle *oracle, struct error *err)
{
	return budgeted_runner_check(oracle->runner, err) &&
	       fail(err, "stopped because %s", stop_reason_text(oracle->budget->reason));
}

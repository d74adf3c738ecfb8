/* report.c: `bfuzz report`. */
#include "campaign/ui/report.h"
#include "campaign/store/instance.h"
#include "cli/command.h"

static enum exit_status report(const struct settings *settings, struct error *err)
{
	const char *folder = settings->operands[0];
	struct path usual = path_join(folder, "report.html");
	struct bytes_list instances = { 0 };
	struct buffer html = { 0 };
	bool ok = instance_find_all(folder, &instances, err) &&
	          report_print(&instances, &html, err) &&
	          command_write_result(settings, usual.text, buffer_view(&html), err);
	buffer_finish(&html);
	bytes_list_finish(&instances);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command report_command = {
	.name = "report",
	.usage = "[-o FILE] DIR",
	.summary = "Write a campaign's results as one HTML page",
	.description = "Writes DIR/report.html, a page with findings, plots over time, blocks "
		       "reached, tokens and sample inputs that needs no other file. DIR is an "
		       "output folder or one instance in it, and may be in use.",
	.option_groups = OPTIONS_RESULT_FILE,
	.operand = "campaign folder",
	.run = report,
};

/* manual.c: a build tool that writes the manual page, the bash completion and docs/options.md from
 * the tables of commands and options. */
#include <stdio.h>

#include "adapters/rules/adapter.h"
#include "base/alloc.h"
#include "base/ascii.h"
#include "cli/options.h"

static const char overview[] =
	"bfuzz makes valid inputs for an unmodified Linux program from how it rejects wrong ones. "
	"The target's command follows --. In its arguments, @@ stands for the input's path; "
	"without that, the input is standard input. A SIZE is in megabytes, or ends in k, M, G "
	"or T. Progress and messages go to standard error.";

static const char *const exit_statuses[] = {
	[EXIT_FINE] = "Success, with or without findings; also a campaign ended by Ctrl-C.",
	[EXIT_ERROR] = "An error, such as a target that cannot be run or a full disk.",
	[EXIT_USAGE] = "A wrong command or option, or a fault in a file that -i or -x names.",
	[EXIT_NOTHING_FOUND] = "The target rejected everything, and the search made no headway; or "
			       "it accepted nothing, and --require-valid was given.",
	[EXIT_FINDINGS] = "The campaign holds findings, or a checked file crashes or hangs the "
			  "target, and --fail-on-findings was given.",
};

static const char no_color[] = "If set and not empty, the status screen has no colour.";

static void print_commands_taking(const struct option_row *option)
{
	const struct command *command;
	const char *separator = "";
	for (size_t i = 0; (command = command_at(i)); i++) {
		if (command->option_groups & option->group) {
			printf("%s%s", separator, command->name);
			separator = ", ";
		}
	}
}

static bool starts_heading(size_t index)
{
	return index == 0 ||
	       strcmp(option_heading(option_at(index)), option_heading(option_at(index - 1))) != 0;
}

/* Puts a backslash before each of the special characters. */
static void print_escaped(const char *text, const char *special)
{
	for (; *text; text++)
		printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void print_option_names(const struct option_row *option, const char *special)
{
	char names[200];
	int size = option->letter ? snprintf(names, sizeof names, "-%c, ", option->letter) : 0;
	snprintf(names + size, sizeof names - (size_t)size, "--%s%s%s", option->name,
	         option->value_name ? " " : "", option->value_name ? option->value_name : "");
	print_escaped(names, special);
}

static void print_roff_line(const char *text)
{
	printf("\\&");
	print_escaped(text, "-\\");
	printf("\n");
}

static void print_man(void)
{
	printf(".TH BFUZZ 1 \"\" \"bfuzz " BFUZZ_VERSION "\" \"User Commands\"\n"
	       ".SH NAME\nbfuzz \\- make valid inputs for a program from how it rejects wrong "
	       "ones\n"
	       ".SH SYNOPSIS\n.B bfuzz\n.I COMMAND\n[options] [\\-\\- TARGET [ARGUMENTS]]\n"
	       ".SH DESCRIPTION\n");
	print_roff_line(overview);
	printf(".SH COMMANDS\n");
	const struct command *command;
	for (size_t i = 0; (command = command_at(i)); i++) {
		printf(".TP\n\\fBbfuzz %s\\fR ", command->name);
		print_roff_line(command->usage);
		print_roff_line(command->description);
	}
	printf(".SH OPTIONS\n");
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++) {
		if (starts_heading(i))
			printf(".SS %s\n", option_heading(option));
		printf(".TP\n\\fB");
		print_option_names(option, "-");
		printf("\\fR\n");
		print_roff_line(option->help);
		printf("(");
		print_commands_taking(option);
		printf(")\n");
	}
	printf(".SH EXIT STATUS\n");
	for (size_t i = 0; i < COUNT_OF(exit_statuses); i++) {
		printf(".TP\n%zu\n", i);
		print_roff_line(exit_statuses[i]);
	}
	printf(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\n%s\n.SH EXAMPLES\n.nf\n", no_color);
	print_roff_line("bfuzz run -o out -V 60 -- luac5.4 -p @@");
	print_roff_line("bfuzz report out");
	printf(".fi\n.SH SEE ALSO\n.BR afl\\-fuzz (8)\n");
}

static void print_markdown(void)
{
	printf("<!-- Written by `ninja -C build options-page` from the tables in fuzzer/cli/. -->\n"
	       "# Commands and options\n\n%s\n\n## Commands\n",
	       overview);
	const struct command *command;
	for (size_t i = 0; (command = command_at(i)); i++)
		printf("\n    bfuzz %s %s\n\n%s\n", command->name, command->usage,
		       command->description);
	printf("\n## Options\n");
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++) {
		if (starts_heading(i))
			printf("\n### %s\n\n| Option | Meaning | Commands |\n|---|---|---|\n",
			       option_heading(option));
		printf("| `");
		print_option_names(option, "|");
		printf("` | ");
		print_escaped(option->help, "|<");
		printf(" | ");
		print_commands_taking(option);
		printf(" |\n");
	}
	printf("\n## Exit status\n\n| Status | Meaning |\n|---|---|\n");
	for (size_t i = 0; i < COUNT_OF(exit_statuses); i++)
		printf("| %zu | %s |\n", i, exit_statuses[i]);
	printf("\n## Environment\n\n`NO_COLOR`: %s\n", no_color);
}

static void print_value_case(const struct option_row *option)
{
	printf("\t--%s", option->name);
	if (option->letter)
		printf(" | -%c", option->letter);
	printf(") words='");
	const char *name;
	for (size_t i = 0; strcmp(option->name, "adapter") == 0 && (name = adapter_builtin_name(i));
	     i++)
		printf("%s ", name);
	bool takes_path = false;
	for (const char *choice = option->value_name; *choice;) {
		int size = (int)strcspn(choice, "|");
		if (is_lower((uint8_t)choice[0]))
			printf("%.*s ", (int)strcspn(choice, "|ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
			       choice);
		takes_path |= !strncmp(choice, "FILE", 4) || !strncmp(choice, "DIR", 3) ||
		              !strncmp(choice, "PATH", 4);
		choice += size + (choice[size] == '|');
	}
	printf("'%s ;;\n", takes_path ? " paths=yes" : " paths=");
}

static void print_command_case(const struct command *command)
{
	printf("\t%s) words='--help", command->name);
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++)
		if (option->group & command->option_groups)
			printf(" --%s", option->name);
	printf("' ;;\n");
}

static void print_completion(void)
{
	printf("# bash completion for bfuzz\n_bfuzz() {\n"
	       "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
	       "\tlocal words= paths=yes\n"
	       "\tif [[ $previous == -- ]]; then\n"
	       "\t\tmapfile -t COMPREPLY < <(compgen -c -- \"$current\")\n"
	       "\t\tcompopt -o default 2>/dev/null\n\t\treturn 0\n\tfi\n"
	       "\t[[ $current == -* ]] && case ${COMP_WORDS[1]} in\n");
	const struct command *command;
	for (size_t i = 0; (command = command_at(i)); i++)
		print_command_case(command);
	printf("\tesac\n\tcase $previous in\n");
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++)
		if (option->value_name)
			print_value_case(option);
	printf("\tesac\n\t((COMP_CWORD == 1)) && paths= words='--help --version");
	for (size_t i = 0; (command = command_at(i)); i++)
		printf(" %s", command->name);
	printf("'\n\t# What follows -- belongs to the target.\n"
	       "\t[[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && words= paths=yes\n"
	       "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
	       "\t[[ $paths ]] && compopt -o default 2>/dev/null\n"
	       "\treturn 0\n}\ncomplete -F _bfuzz bfuzz\n");
}

int main(int argc, char **argv)
{
	const char *format = argc > 1 ? argv[1] : "";
	if (argc > 2 && !freopen(argv[2], "w", stdout)) {
		perror(argv[2]);
		return EXIT_ERROR;
	}
	if (strcmp(format, "man") == 0) {
		print_man();
	} else if (strcmp(format, "markdown") == 0) {
		print_markdown();
	} else if (strcmp(format, "completion") == 0) {
		print_completion();
	} else {
		fputs("usage: bfuzz-manual man|markdown|completion [FILE]\n", stderr);
		return EXIT_USAGE;
	}
	return fclose(stdout) == 0 ? EXIT_FINE : EXIT_ERROR;
}

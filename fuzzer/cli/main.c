/* main.c: pick the command, run it, and print its failure once. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/help.h"

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
	interrupted = number;
}

static void handle_signals(void)
{
	/* These then show as failed writes, which are reported and rolled back. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	const struct sigaction stop = { .sa_handler = on_interrupt };
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	sigaction(SIGALRM, &stop, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* unless under nohup */
		sigaction(SIGHUP, &stop, NULL);
}

/* A closed standard stream's number would go to the next file or pipe, and messages with it.
 * Writing to these stand-ins fails, as it would have. */
static void fill_closed_streams(void)
{
	int fd;
	do
		fd = open("/dev/null", O_RDONLY);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static const struct command *find_command(const char *name)
{
	const struct command *command;
	for (size_t i = 0; (command = command_at(i)); i++)
		if (strcmp(command->name, name) == 0)
			break;
	return command;
}

/* For one command, or for all if that is NULL. */
static enum exit_status print_help(const struct command *command, struct error *err)
{
	struct buffer text = { 0 };
	if (command)
		help_print_command(command, &text);
	else
		help_print_overview(&text);
	bool ok = command_print(buffer_view(&text), err);
	buffer_finish(&text);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

static enum exit_status run(const struct command *command, int argc, char **argv, struct error *err)
{
	struct settings settings;
	settings_init(&settings);
	settings.campaign.limits.interrupted = &interrupted;
	enum exit_status status = EXIT_USAGE;
	if (!options_parse(command, argc, argv, &settings, err)) {
		error_set(err, 0, "%s. See `bfuzz %s --help`", err->message, command->name);
	} else if (settings.help) {
		status = print_help(command, err);
	} else {
		handle_signals();
		status = command->run(&settings, err);
	}
	settings_finish(&settings);
	return status;
}

static enum exit_status dispatch(int argc, char **argv, struct error *err)
{
	if (argc < 2) {
		print_help(NULL, err);
		error_set(err, 0, "no command was given");
		return EXIT_USAGE;
	}
	const char *word = argv[1];
	if (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
		return print_help(argc > 2 ? find_command(argv[2]) : NULL, err);
	if (strcmp(word, "--version") == 0)
		return command_print(bytes_of_string("bfuzz " BFUZZ_VERSION "\n"), err)
		               ? EXIT_FINE
		               : EXIT_ERROR;
	const struct command *command = find_command(word);
	if (command)
		return run(command, argc - 1, argv + 1, err);
	if (word[0] == '-')
		error_set(err, 0, "a command comes before the options, as in `bfuzz run %s ...`",
		          word);
	else
		error_set(err, 0, "unknown command '%s'. See `bfuzz --help`", word);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	fill_closed_streams();
	struct error err = { { 0 } };
	enum exit_status status = dispatch(argc, argv, &err);
	if (status != EXIT_FINE)
		command_say("%s", err.message);
	return (int)status;
}

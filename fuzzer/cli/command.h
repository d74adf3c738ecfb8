/* command.h: the commands of bfuzz. Each is one file that defines one struct command, and a row in
 * the list in command.c. */
#pragma once
#include "cli/settings.h"

enum exit_status {
	EXIT_FINE = 0,
	EXIT_ERROR = 1,
	EXIT_USAGE = 2,
	EXIT_NOTHING_FOUND = 3,
	EXIT_FINDINGS = 4,
};

enum option_group {
	OPTIONS_CAMPAIGN = 1 << 0,
	OPTIONS_TIME = 1 << 1,
	OPTIONS_SAMPLES = 1 << 2,
	OPTIONS_ADAPTER = 1 << 3,
	OPTIONS_SEARCH = 1 << 4,
	OPTIONS_ALPHABET = 1 << 5,
	OPTIONS_SEED = 1 << 6,
	OPTIONS_TARGET = 1 << 7,
	OPTIONS_CONFINEMENT = 1 << 8,
	OPTIONS_RESULT_FILE = 1 << 9,
	OPTIONS_FOLDER = 1 << 10,
	OPTIONS_EXECS = 1 << 11,
	OPTIONS_OBSERVE = 1 << 12,
	OPTIONS_BLACK_BOX = 1 << 13,
	OPTIONS_ENUMERATE = 1 << 16,
	OPTIONS_GENERATE = 1 << 17,
	OPTIONS_GENERATED = 1 << 18,
	OPTIONS_RUN = 1 << 20,
	OPTIONS_CHECK = 1 << 21,

	OPTIONS_LIMITS = OPTIONS_TIME | OPTIONS_EXECS,
	OPTIONS_TO_RUN_A_TARGET = OPTIONS_TARGET | OPTIONS_CONFINEMENT,
	OPTIONS_TO_RUN_A_CAMPAIGN = OPTIONS_TO_RUN_A_TARGET | OPTIONS_FOLDER | OPTIONS_CAMPAIGN |
	                            OPTIONS_LIMITS | OPTIONS_SAMPLES | OPTIONS_ADAPTER |
	                            OPTIONS_SEARCH | OPTIONS_BLACK_BOX | OPTIONS_ALPHABET |
	                            OPTIONS_SEED,
};

struct command {
	const char *name;
	const char *usage;       /* what follows the name */
	const char *summary;     /* one line, with no full stop */
	const char *description; /* whole sentences; help wraps them */
	unsigned option_groups;  /* with OPTIONS_TARGET it needs a target, with OPTIONS_FOLDER -o */
	const char *operand;     /* what one is called, if it takes any; it then needs one */
	bool many_operands;
	/* Unless it gives EXIT_FINE, err says why. */
	enum exit_status (*run)(const struct settings *settings, struct error *err);
};

extern const struct command run_command;
extern const struct command check_command;
extern const struct command probe_command;
extern const struct command minimize_command;
extern const struct command repair_command;
extern const struct command coverage_command;
extern const struct command report_command;
extern const struct command merge_command;
extern const struct command enumerate_command;
extern const struct command learn_command;
extern const struct command generate_command;

/* NULL past the last. */
const struct command *command_at(size_t index);

/* Prints "bfuzz: " and a line on standard error. */
__attribute__((format(printf, 1, 2))) void command_say(const char *format, ...);

/* Writes to standard output, and flushes it. */
bool command_print(struct bytes text, struct error *err);

/* Refuses a path that command_write_result could not write, before long work is done in vain. It
 * touches nothing. */
bool command_check_result_path(const struct settings *settings, const char *usual_path,
                               struct error *err);

/* Writes a command's one result where -o says, or else at the usual path, and says where. */
bool command_write_result(const struct settings *settings, const char *usual_path,
                          struct bytes result, struct error *err);

/* Starts the target of a command that is not a campaign, with the budget that it will borrow. Call
 * oracle_finish whether or not this succeeds. */
bool command_start_oracle(const struct settings *settings, struct budget *budget,
                          struct oracle *oracle, struct error *err);

/* Gives it the adapter that the settings name, or else infers one and says what it is. */
bool command_settle_adapter(const struct settings *settings, struct oracle *oracle,
                            struct error *err);

/* Says why the target's runner or validator stopped. Always false. */
bool command_explain_stop(const struct oracle *oracle, struct error *err);

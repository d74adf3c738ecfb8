/* recipe.h: the shell command that reproduces a finding, from any folder and in any environment. */
#pragma once
#include "campaign/findings/reproduce.h"

/* One line for sh, which runs the target on the file named by $input. It sets the variables and the
 * folder without which this input does not end as `wanted` did; those are found by trying, until
 * the deadline at most. Release with free. */
char *recipe_write(struct oracle *oracle, struct bytes input, const struct outcome *wanted,
                   uint64_t deadline_us);

/* False for a command that an earlier version of bfuzz wrote, which has no subshell. */
static inline bool recipe_is_current(const char *command)
{
	return command[0] == '(';
}

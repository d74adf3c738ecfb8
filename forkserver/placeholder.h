/* placeholder.h: where an argument of the target's command stands for the input. */
#pragma once
#include <stddef.h>

#define PLACEHOLDER "@@"

/* The argument's first "@@", or NULL. Of a longer row it is the last two, so that "@@@" gives the
 * "@FILE" of a response file. */
static inline const char *placeholder_in(const char *argument)
{
	for (; *argument; argument++)
		if (argument[0] == '@' && argument[1] == '@' && argument[2] != '@')
			return argument;
	return NULL;
}

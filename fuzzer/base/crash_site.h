/* crash_site.h: what tracing a target shows of a crash. */
#pragma once
#include <stdbool.h>

#define SITE_STACK_OVERFLOW "stack overflow"
#define SITE_SMASHED_STACK "smashed stack"
/* These join the frames of a place. */
#define SITE_CALLER " from "
#define SITE_CYCLE ", "

/* Frames read "module+0xoffset function", and are the same in every run of one binary. Names come
 * from the target's files, so they may hold any byte but NUL and a newline. */
struct crash_site {
	char what[48]; /* a signal's name, one of the two above, or the name of a heap error */
	/* The few frames that tell one bug from another, innermost first and outside the runtime.
	 * Of a stack overflow, the functions that recur. Empty if it cannot be told. */
	char place[640];
	char details[6000]; /* lines for a person: the circumstances, and backtraces */
	char guard_error;   /* an enum guard_error */
	bool is_in_slack;   /* that error lay within what malloc's alignment would have covered */
	bool is_wild;       /* a fault through a spoilt pointer, rather than a null one */
};

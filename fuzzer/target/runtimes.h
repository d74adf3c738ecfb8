/* runtimes.h: how each language's runtime words a panic or an uncaught exception. */
#pragma once
#include <stdbool.h>

/* Patterns are PCRE2's, where ^ and $ match at each line and groups may share a name. */
struct runtime {
	const char
		*mark; /* every rejected run is searched for this, and only then for the report */
	bool takes_one_line;
	bool may_exit_with_0; /* as when only one thread dies */
	bool may_abort;       /* after its report, rather than exit */
	const char *noun;
	const char *report; /* its groups are named after the fields of struct panic */
	const char *frame;  /* of a backtrace, with a function's name as its group; or NULL */
};

enum {
	RUNTIME_COUNT = 12
};

/* The first that matches counts. */
extern const struct runtime runtimes[RUNTIME_COUNT];

/* panic.h: recognise a language runtime's report of a panic or an uncaught exception. */
#pragma once
#include "base/observation.h"

/* The views are into the run's standard error, and may be empty. */
struct panic {
	const char *noun; /* "panic" or "uncaught" */
	struct bytes type;
	struct bytes message;
	struct bytes place;  /* in the source; empty too for a stack overflow, where it varies */
	struct bytes caller; /* the program's own code, if place is in the language's library */
	struct bytes report; /* the whole output */
	size_t runtime;      /* its index in runtimes.h's table */
	bool is_overflow;    /* of the stack */
	/* The runtime itself raised it, for a mistake in the program: a bad index, a null pointer,
	 * a failed assertion. Others may be the program's way of rejecting an input. */
	bool is_defect;
	bool is_unknown_name;
};

/* False too if the report may be an echo of the input, or cannot be why a signal came. */
bool panic_find(const struct observation *observation, struct bytes input, struct panic *panic);

/* Appends the functions that recur in the report's backtrace. */
void panic_print_cycle(const struct panic *panic, struct buffer *place);

/* Equal for reports of one type, or from one place if they have no type. */
uint64_t panic_kind(const struct panic *panic);

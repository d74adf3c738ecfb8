/* panic.h: recognise a language runtime's report of a panic or an uncaught exception. */
#pragma once
#include "base/observation.h"

/* The views are into the run's standard error, and may be empty. */
struct panic {
	const char *noun; /* "panic" or "uncaught" */
	struct bytes type;
	struct bytes message;
	struct bytes place; /* in the source; empty too for a stack overflow, where it varies */
	/* The runtime itself raised it, for a mistake in the program: a bad index, a null pointer,
	 * a failed assertion. Others may be the program's way of rejecting an input. */
	bool is_defect;
	bool is_unknown_name;
};

/* False too if the report may be an echo of the input. */
bool panic_find(const struct observation *observation, struct bytes input, struct panic *panic);

/* Equal for reports of one type, or from one place if they have no type. */
uint64_t panic_kind(const struct panic *panic);

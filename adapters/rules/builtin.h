/* builtin.h: the files of builtin/, which embed.sh turns into this table. */
#pragma once

struct builtin_adapter {
	const char *name;
	const char *text;
};

/* Ends with a NULL name. */
extern const struct builtin_adapter builtin_adapters[];

/* go_table.h: the functions of a Go program, which has no unwind tables and often no symbols. They
 * are in its section .gopclntab, whose layout has been the same since Go 1.18. */
#pragma once
#include "base/bytes.h"

struct go_table {
	struct bytes names;
	struct bytes entries;
	uint64_t text_start;
	size_t count;
};

struct go_function {
	uint64_t address;
	uint64_t size;
	const char *name; /* within the section; NULL if the entry is damaged */
};

/* Borrows the section. text_start serves if the table does not say where the code starts. False if
 * it has another layout. */
bool go_table_init(struct go_table *table, struct bytes section, uint64_t text_start);

struct go_function go_table_at(const struct go_table *table, size_t index);

/* The scheduler, the allocator and the collector depend on the time more than on the input. */
bool go_function_is_runtime(struct go_function function);

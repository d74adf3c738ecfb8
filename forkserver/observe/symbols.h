/* symbols.h: find a function in a loaded object's dynamic symbols, with no help from libc. */
#pragma once
#include <elf.h>
#include <stdint.h>

struct symbols {
	uintptr_t base;
	const Elf64_Sym *table;
	const char *names;
	const uint32_t *hashes; /* DT_GNU_HASH; with none, nothing is found */
};

struct symbols symbols_of(uintptr_t base, const Elf64_Dyn *dynamic);

/* The first definition that comes after `previous`, which may be NULL: a name can have versions. */
const Elf64_Sym *symbols_look_up(const struct symbols *symbols, const char *name,
                                 const Elf64_Sym *previous);

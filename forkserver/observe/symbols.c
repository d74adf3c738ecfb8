#include "forkserver/observe/symbols.h"

#include <string.h>

struct symbols symbols_of(uintptr_t base, const Elf64_Dyn *dynamic)
{
	struct symbols symbols = { .base = base };
	for (const Elf64_Dyn *entry = dynamic; entry && entry->d_tag != DT_NULL; entry++) {
		/* Some loaders relocate these in place. */
		uintptr_t address = entry->d_un.d_ptr;
		address += address < base ? base : 0;
		if (entry->d_tag == DT_SYMTAB)
			symbols.table = (const Elf64_Sym *)address;
		else if (entry->d_tag == DT_STRTAB)
			symbols.names = (const char *)address;
		else if (entry->d_tag == DT_GNU_HASH)
			symbols.hashes = (const uint32_t *)address;
	}
	return symbols;
}

const Elf64_Sym *symbols_look_up(const struct symbols *symbols, const char *name,
                                 const Elf64_Sym *previous)
{
	if (!symbols->hashes)
		return NULL;
	uint32_t hash = 5381;
	for (const char *at = name; *at; at++)
		hash = hash * 33 + (uint8_t)*at;
	uint32_t bucket_count = symbols->hashes[0], first_hashed = symbols->hashes[1];
	const uint32_t *buckets = symbols->hashes + 4 + 2 * (size_t)symbols->hashes[2];
	for (uint32_t i = buckets[hash % bucket_count]; i >= first_hashed; i++) {
		const Elf64_Sym *symbol = &symbols->table[i];
		if ((!previous || symbol > previous) &&
		    ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    memcmp(symbols->names + symbol->st_name, name, strlen(name) + 1) == 0)
			return symbol;
		if (buckets[bucket_count + i - first_hashed] & 1)
			break;
	}
	return NULL;
}

#include "forkserver/observe/libc.h"

#include <link.h>
#include <string.h>

#include "forkserver/observe/modules.h"

struct symbols {
	uintptr_t base;
	const Elf64_Sym *table;
	const char *names;
	const uint32_t *hashes; /* DT_GNU_HASH */
};

static struct symbols symbols_of(const struct link_map *object)
{
	struct symbols symbols = { .base = object->l_addr };
	for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
		/* Some loaders relocate these in place. */
		uintptr_t address = entry->d_un.d_ptr;
		address += address < object->l_addr ? object->l_addr : 0;
		if (entry->d_tag == DT_SYMTAB)
			symbols.table = (const Elf64_Sym *)address;
		else if (entry->d_tag == DT_STRTAB)
			symbols.names = (const char *)address;
		else if (entry->d_tag == DT_GNU_HASH)
			symbols.hashes = (const uint32_t *)address;
	}
	return symbols;
}

/* The first definition that comes after `previous`, which may be NULL: a name can have versions. */
static const Elf64_Sym *look_up(const struct symbols *symbols, const char *name,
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

/* dlsym may allocate. The library is known by a function that nobody else has a reason to define.
 */
static struct symbols libc_symbols(void)
{
	for (const struct link_map *object = modules_loaded(); object; object = object->l_next) {
		struct symbols symbols = symbols_of(object);
		if (look_up(&symbols, "gnu_get_libc_release", NULL))
			return symbols;
	}
	return (struct symbols){ 0 };
}

libc_function *libc_find(const char *name)
{
	struct symbols symbols = libc_symbols();
	const Elf64_Sym *symbol = look_up(&symbols, name, NULL);
	return symbol ? (libc_function *)(symbols.base + symbol->st_value) : NULL;
}

void libc_replace(const char *name, libc_function *stand_in)
{
	uint8_t jump[] = { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0 }; /* through rax */
	memcpy(jump + 2, &stand_in, sizeof stand_in);
	struct symbols symbols = libc_symbols();
	for (const Elf64_Sym *symbol = NULL; (symbol = look_up(&symbols, name, symbol));)
		if (symbol->st_size >= sizeof jump)
			code_replace((uint8_t *)(symbols.base + symbol->st_value), jump,
			             sizeof jump);
}

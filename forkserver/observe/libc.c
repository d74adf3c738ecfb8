#include "forkserver/observe/libc.h"

#include <link.h>
#include <string.h>

#include "forkserver/observe/modules.h"
#include "forkserver/observe/symbols.h"

/* dlsym may allocate. The library is known by a function that nobody else has a reason to define.
 */
static struct symbols libc_symbols(void)
{
	for (const struct link_map *object = modules_loaded(); object; object = object->l_next) {
		struct symbols symbols = symbols_of(object->l_addr, object->l_ld);
		if (symbols_look_up(&symbols, "gnu_get_libc_release", NULL))
			return symbols;
	}
	return (struct symbols){ 0 };
}

libc_function *libc_find(const char *name)
{
	struct symbols symbols = libc_symbols();
	const Elf64_Sym *symbol = symbols_look_up(&symbols, name, NULL);
	return symbol ? (libc_function *)(symbols.base + symbol->st_value) : NULL;
}

void libc_replace(const char *name, libc_function *stand_in)
{
	uint8_t jump[] = { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0 }; /* through rax */
	memcpy(jump + 2, &stand_in, sizeof stand_in);
	struct symbols symbols = libc_symbols();
	for (const Elf64_Sym *symbol = NULL; (symbol = symbols_look_up(&symbols, name, symbol));)
		if (symbol->st_size >= sizeof jump)
			code_replace((uint8_t *)(symbols.base + symbol->st_value), jump,
			             sizeof jump);
}

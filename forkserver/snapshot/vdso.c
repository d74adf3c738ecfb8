#include "forkserver/snapshot/vdso.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "forkserver/observe/symbols.h"
#include "forkserver/snapshot/gate.h"

enum {
	FUNCTION_ALIGNMENT = 16,
	MAX_VDSO_PAGES = 8,
};

uint8_t *vdso_find(const char *name)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	uintptr_t base = (uintptr_t)header;
	for (size_t i = 0; header && i < header->e_phnum; i++) {
		const Elf64_Phdr *segment = (const Elf64_Phdr *)(base + header->e_phoff) + i;
		if (segment->p_type != PT_DYNAMIC)
			continue;
		struct symbols symbols =
			symbols_of(base, (const Elf64_Dyn *)(base + segment->p_vaddr));
		const Elf64_Sym *symbol = symbols_look_up(&symbols, name, NULL);
		if (symbol && symbol->st_value % FUNCTION_ALIGNMENT == 0)
			return (uint8_t *)(base + symbol->st_value);
	}
	return NULL;
}

bool vdso_rewrite(uint8_t *function, const uint8_t *code, size_t size)
{
	uintptr_t base = getauxval(AT_SYSINFO_EHDR);
	/* Its protection can only be changed as a whole, so the least size that works is its own.
	 */
	for (size_t bytes = PAGE_BYTES; function && bytes <= MAX_VDSO_PAGES * PAGE_BYTES;
	     bytes += PAGE_BYTES) {
		long result = sys(SYS_mprotect, base, bytes, PROT_READ | PROT_WRITE | PROT_EXEC);
		if (result == -EINVAL)
			continue;
		if (result != 0)
			return false;
		memcpy(function, code, size);
		return sys(SYS_mprotect, base, bytes, PROT_READ | PROT_EXEC) == 0;
	}
	return false;
}

#include "executor/observe/code_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/observe/go_table.h"

#define PAGE_MASK UINT64_C(0xfff)

struct loader {
	struct code_file *file;
	size_t section_names;
	size_t function_capacity;
	size_t import_capacity;
	/* The linker's stubs have unwind entries too, but they are nobody's code. */
	uint64_t text_start;
	uint64_t text_end;
	/* The code that Go's own table covers. That table comes before the symbols. */
	uint64_t go_start;
	uint64_t go_end;
};

static const char *section_name(const struct loader *loader, const GElf_Shdr *header)
{
	const char *name = elf_strptr(loader->file->elf, loader->section_names, header->sh_name);
	return name ? name : "";
}

static bool load_segment(struct code_file *file, size_t max_bytes, struct error *err)
{
	GElf_Phdr best = { 0 };
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    segment.p_filesz > best.p_filesz)
			best = segment;
	if (best.p_flags & PF_W)
		return fail(err, "its code is writable");
	if (best.p_filesz > max_bytes)
		return fail(err, "there is too much code");
	Elf_Data *data =
		elf_getdata_rawchunk(file->elf, (int64_t)best.p_offset, best.p_filesz, ELF_T_BYTE);
	if (!data)
		return fail(err, "its code cannot be read");
	file->code = (struct bytes){ data->d_buf, data->d_size };
	file->address = best.p_vaddr;
	return true;
}

/* Older linkers put constants in the executable segment, before and after the code. */
static void find_extents(struct loader *loader)
{
	struct code_file *file = loader->file;
	uint64_t end = file->address + file->code.size;
	uint64_t code_start = end, code_end = file->address;
	bool has_data = false;
	loader->text_start = end;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    header.sh_addr < file->address || header.sh_addr >= end ||
		    header.sh_size > end - header.sh_addr)
			continue;
		if (!(header.sh_flags & SHF_EXECINSTR)) {
			has_data = true;
			continue;
		}
		code_start = size_min(code_start, header.sh_addr);
		code_end = size_max(code_end, header.sh_addr + header.sh_size);
		if (strncmp(section_name(loader, &header), ".plt", strlen(".plt")) != 0 &&
		    strcmp(section_name(loader, &header), ".init") != 0) {
			loader->text_start = size_min(loader->text_start, header.sh_addr);
			loader->text_end =
				size_max(loader->text_end, header.sh_addr + header.sh_size);
		}
	}
	file->pure_start = (code_start + (has_data ? PAGE_MASK : 0)) & ~PAGE_MASK;
	file->pure_end = (code_end + (has_data ? 0 : PAGE_MASK)) & ~PAGE_MASK;
}

static void add_function(struct loader *loader, uint64_t address, uint64_t size, const char *name)
{
	struct code_file *file = loader->file;
	if (size == 0 || address < loader->text_start || address >= loader->text_end ||
	    size > loader->text_end - address)
		return;
	file->functions = alloc_reserve(file->functions, &loader->function_capacity,
	                                file->function_count + 1, sizeof *file->functions);
	file->functions[file->function_count++] =
		(struct code_function){ (uint32_t)(address - file->address), (uint32_t)size, name };
}

/* On x86-64, an entry starts with the distance to its function and the size, in 32 bits each. One
 * in another encoding gives a range that is refused here or fails to decode. */
static void read_unwind_table(struct loader *loader, Elf_Data *data, uint64_t address)
{
	const unsigned char *identity = (unsigned char *)elf_getident(loader->file->elf, NULL);
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off at = 0; dwarf_next_cfi(identity, data, true, at, &at, &entry) == 0;) {
		int32_t range[2];
		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (long)sizeof range)
			continue;
		memcpy(range, entry.fde.start, sizeof range);
		uint64_t field = address + (uint64_t)(entry.fde.start - (uint8_t *)data->d_buf);
		add_function(loader, field + (uint64_t)range[0], (uint32_t)range[1], NULL);
	}
}

static void add_import(struct loader *loader, struct code_import import)
{
	struct code_file *file = loader->file;
	file->imports = alloc_reserve(file->imports, &loader->import_capacity,
	                              file->import_count + 1, sizeof *file->imports);
	file->imports[file->import_count++] = import;
}

static void read_symbols(struct loader *loader, Elf_Data *data, const GElf_Shdr *header)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
		    (symbol.st_value >= loader->go_start && symbol.st_value < loader->go_end))
			continue;
		const char *name = elf_strptr(loader->file->elf, header->sh_link, symbol.st_name);
		if (type == STT_FUNC)
			add_function(loader, symbol.st_value, symbol.st_size, name);
		/* A static program has libc's functions within it, beside their internal aliases.
		 */
		if (name && name[0] != '_' && !strstr(name, "_ifunc"))
			add_import(loader, (struct code_import){ symbol.st_value, name, 0 });
	}
}

static void read_go_functions(struct loader *loader, const Elf_Data *data)
{
	struct go_table table;
	if (!go_table_init(&table, (struct bytes){ data->d_buf, data->d_size }, loader->text_start))
		return;
	for (size_t i = 0; i < table.count; i++) {
		struct go_function function = go_table_at(&table, i);
		loader->go_start = i == 0 ? function.address : loader->go_start;
		loader->go_end = function.address + function.size;
		if (function.name && !go_function_is_runtime(function))
			add_function(loader, function.address, function.size, function.name);
	}
}

static void read_imports(struct loader *loader, Elf_Data *data, const GElf_Shdr *header)
{
	Elf *elf = loader->file->elf;
	Elf_Scn *table = elf_getscn(elf, header->sh_link);
	GElf_Shdr table_header;
	if (!gelf_getshdr(table, &table_header))
		return;
	Elf_Data *symbols = elf_getdata(table, NULL);
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);
		struct code_import import = { .slot = relocation.r_offset };
		GElf_Sym symbol;
		if (type == R_X86_64_IRELATIVE)
			import.resolver = (uint64_t)relocation.r_addend;
		else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
		         gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			import.name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
		if (import.name || import.resolver)
			add_import(loader, import);
	}
}

static void read_sections(struct loader *loader)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(loader->file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		bool is_unwind_table = strcmp(section_name(loader, &header), ".eh_frame") == 0;
		bool is_go_table = strstr(section_name(loader, &header), ".gopclntab");
		bool is_symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
		Elf_Data *data =
			is_unwind_table || is_go_table || is_symbols || header.sh_type == SHT_RELA
				? elf_getdata(section, NULL)
				: NULL;
		if (!data)
			continue;
		if (is_unwind_table)
			read_unwind_table(loader, data, header.sh_addr);
		else if (is_go_table)
			read_go_functions(loader, data);
		else if (is_symbols)
			read_symbols(loader, data, &header);
		else
			read_imports(loader, data, &header);
	}
}

/* Of those that start together, the unwind table's comes first, then the names in order. */
static int compare_functions(const void *first, const void *second)
{
	const struct code_function *a = first, *b = second;
	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static int compare_imports(const void *first, const void *second)
{
	const struct code_import *a = first, *b = second;
	return (a->slot > b->slot) - (a->slot < b->slot);
}

static void merge_functions(struct code_file *file)
{
	qsort(file->functions, file->function_count, sizeof *file->functions, compare_functions);
	struct code_function *last = file->functions;
	for (size_t i = 1; i < file->function_count; i++) {
		const struct code_function *next = &file->functions[i];
		if (next->offset >= last->offset + last->size)
			*++last = *next;
		else if (next->offset == last->offset && !last->name)
			last->name = next->name;
	}
	file->function_count = (size_t)(last - file->functions) + 1;
}

bool code_file_init(struct code_file *file, const char *path, size_t max_bytes, struct error *err)
{
	*file = (struct code_file){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (file->fd < 0)
		return fail_errno(err, "it cannot be read");
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	if (!gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64)
		return fail(err, "it is not x86-64 code");
	struct loader loader = { .file = file };
	elf_getshdrstrndx(file->elf, &loader.section_names);
	if (!load_segment(file, max_bytes, err))
		return false;
	find_extents(&loader);
	read_sections(&loader);
	if (file->function_count == 0)
		return fail(err, "it has no unwind tables or symbols to tell code from data");
	merge_functions(file);
	if (file->import_count)
		qsort(file->imports, file->import_count, sizeof *file->imports, compare_imports);
	return true;
}

void code_file_finish(struct code_file *file)
{
	free(file->functions);
	free(file->imports);
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	*file = (struct code_file){ .fd = -1 };
}

size_t code_file_function_at(const struct code_file *file, uint32_t offset)
{
	size_t low = 0;
	for (size_t count = file->function_count; count > 1; count -= count / 2)
		low += file->functions[low + count / 2].offset <= offset ? count / 2 : 0;
	return low;
}

const char *code_file_import_at(const struct code_file *file, uint64_t slot)
{
	const struct code_import key = { .slot = slot };
	const struct code_import *found = file->import_count
	                                          ? bsearch(&key, file->imports, file->import_count,
	                                                    sizeof key, compare_imports)
	                                          : NULL;
	if (found && found->resolver && found->resolver < slot)
		return code_file_import_at(file, found->resolver);
	return found ? found->name : NULL;
}

struct bytes code_file_data_at(const struct code_file *file, uint64_t address)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		const Elf_Data *data = elf_getdata(section, NULL);
		if (data && data->d_size == header.sh_size)
			return bytes_slice((struct bytes){ data->d_buf, data->d_size },
			                   address - header.sh_addr, data->d_size);
	}
	return (struct bytes){ 0 };
}

#include "executor/functions.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "executor/observe/instruction.h"
#include "forkserver/x86.h"

enum {
	/* The cycle of a recursive-descent parser has a function for each level of precedence. */
	MAX_CYCLE_CALLS = 20,
	MAX_SEARCHED_FUNCTIONS = 256,
	MAX_FUNCTION_BYTES = 256 << 10,
};

/* A module's file, and the sorted table of functions that it has for unwinding. */
struct image {
	Elf *elf;
	struct bytes file;
	Dwarf_Addr bias;
	Dwarf_Addr table_base;
	struct bytes table; /* pairs of 32-bit offsets; the first of each is a function's */
	size_t count;
};

/* The file's bytes from an address of the process to the end of its segment. */
static struct bytes bytes_at(const struct image *image, Dwarf_Addr address)
{
	GElf_Phdr segment;
	address -= image->bias;
	for (int i = 0; image->elf && gelf_getphdr(image->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
		    segment.p_filesz <= image->file.size &&
		    segment.p_offset <= image->file.size - segment.p_filesz)
			return bytes_slice(image->file,
			                   segment.p_offset + address - segment.p_vaddr,
			                   segment.p_offset + segment.p_filesz);
	return (struct bytes){ 0 };
}

static Dwarf_Addr offset_at(const uint8_t *at)
{
	int32_t offset;
	memcpy(&offset, at, sizeof offset);
	return (Dwarf_Addr)(int64_t)offset;
}

static int compare_entries(const void *a, const void *b)
{
	int64_t first = (int64_t)offset_at(a), second = (int64_t)offset_at(b);
	return (first > second) - (first < second);
}

/* Gives the section's address too. NULL if there is none. */
static Elf_Data *find_unwinding_records(Elf *elf, Dwarf_Addr *address)
{
	size_t names;
	GElf_Shdr header;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
		                           ? elf_strptr(elf, names, header.sh_name)
		                           : NULL;
		if (name && strcmp(name, ".eh_frame") == 0) {
			*address = header.sh_addr;
			return elf_getdata(section, NULL);
		}
	}
	return NULL;
}

/* A static program is linked without the table. A process has one such module, so the last table
 * is all that is worth keeping. */
static void make_table(struct image *image)
{
	static struct buffer table;
	static uint64_t table_key;
	Dwarf_Addr address;
	Elf_Data *records = find_unwinding_records(image->elf, &address);
	if (!records || !records->d_buf)
		return;
	const uint64_t shape[] = { address, records->d_size, image->file.size };
	uint64_t key = bytes_hash((struct bytes){ (const uint8_t *)shape, sizeof shape }, 0);
	if (key != table_key) {
		const uint8_t *identity = (const uint8_t *)elf_getident(image->elf, NULL);
		Dwarf_CFI_Entry record;
		table_key = key;
		table.size = 0;
		for (Dwarf_Off at = 0;
		     dwarf_next_cfi(identity, records, true, at, &at, &record) == 0;) {
			if (dwarf_cfi_cie_p(&record) || record.fde.end - record.fde.start < 4)
				continue;
			int32_t pair[2] = { (int32_t)(offset_at(record.fde.start) +
				                      (size_t)(record.fde.start -
				                               (const uint8_t *)records->d_buf)) };
			buffer_append(&table, (struct bytes){ (const uint8_t *)pair, sizeof pair });
		}
		if (table.size)
			qsort(table.data, table.size / 8, 8, compare_entries);
	}
	image->table_base = address + image->bias;
	image->table = buffer_view(&table);
	image->count = table.size / 8;
}

static struct image image_of(Dwfl_Module *module)
{
	/* The version and encodings that every linker writes. Two 32-bit fields follow. */
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
		                         DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const size_t header_size = sizeof usual + 8;
	Dwarf_Addr bias = 0;
	Elf *elf = dwfl_module_getelf(module, &bias);
	struct image image = { .elf = elf, .bias = bias };
	if (image.elf)
		image.file.data = (const uint8_t *)elf_rawfile(image.elf, &image.file.size);
	GElf_Phdr segment;
	for (int i = 0; image.elf && gelf_getphdr(image.elf, i, &segment); i++) {
		struct bytes header = bytes_at(&image, segment.p_vaddr + bias);
		if (segment.p_type != PT_GNU_EH_FRAME || header.size < header_size ||
		    memcmp(header.data, usual, sizeof usual) != 0)
			continue;
		image.table_base = segment.p_vaddr + bias;
		image.table = bytes_slice(header, header_size, header.size);
		image.count =
			size_min(offset_at(header.data + header_size - 4), image.table.size / 8);
	}
	if (image.elf && !image.table.data)
		make_table(&image);
	return image;
}

static Dwarf_Addr entry(const struct image *image, size_t index)
{
	return index < image->count && image->table.data
	               ? image->table_base + offset_at(image->table.data + 8 * index)
	               : 0;
}

/* How many functions start at or before address. */
static size_t count_up_to(const struct image *image, Dwarf_Addr address)
{
	size_t low = 0, high = image->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (entry(image, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool starts_function(const struct image *image, Dwarf_Addr address)
{
	size_t count = count_up_to(image, address);
	return count > 0 && entry(image, count - 1) == address;
}

/* Up to the next function. Empty unless it is x86-64's. */
static struct bytes code_of(const struct image *image, Dwarf_Addr start)
{
	GElf_Ehdr header;
	if (!starts_function(image, start) || !gelf_getehdr(image->elf, &header) ||
	    header.e_machine != EM_X86_64)
		return (struct bytes){ 0 };
	struct bytes code = bytes_at(image, start);
	size_t next = count_up_to(image, start);
	code.size = size_min(code.size, MAX_FUNCTION_BYTES);
	if (next < image->count)
		code.size = size_min(code.size, entry(image, next) - start);
	return code;
}

Dwarf_Addr function_start(Dwfl_Module *module, Dwarf_Addr address)
{
	struct image image = image_of(module);
	size_t count = count_up_to(&image, address);
	if (count > 0)
		return entry(&image, count - 1);
	GElf_Off offset;
	GElf_Sym symbol;
	return dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL)
	               ? address - offset
	               : address;
}

Dwarf_Addr function_called_before(Dwfl_Module *module, Dwarf_Addr return_address)
{
	struct image image = image_of(module);
	struct bytes call = bytes_at(&image, return_address - CALL_BYTES);
	if (call.size < CALL_BYTES || call.data[0] != OP_CALL)
		return 0;
	Dwarf_Addr target = return_address + offset_at(call.data + 1);
	return starts_function(&image, target) ? target : 0;
}

struct call_search {
	Dwarf_Addr found[MAX_SEARCHED_FUNCTIONS];
	size_t count;
};

/* Adds what the function calls, and says whether that includes the first one found. No decoding is
 * needed: other bytes hardly ever look like a call of the very start of a function. */
static bool add_callees(struct call_search *search, const struct image *image, Dwarf_Addr start)
{
	struct bytes code = code_of(image, start);
	for (size_t at = 0; at + CALL_BYTES <= code.size; at++) {
		if (code.data[at] != OP_CALL && code.data[at] != OP_JUMP)
			continue;
		Dwarf_Addr target = start + at + CALL_BYTES + offset_at(code.data + at + 1);
		bool is_loop = target == start && code.data[at] == OP_JUMP;
		if (is_loop || !starts_function(image, target))
			continue;
		size_t index = 0;
		while (index < search->count && search->found[index] != target)
			index++;
		if (index == 0)
			return true;
		if (index == search->count && index < MAX_SEARCHED_FUNCTIONS)
			search->found[search->count++] = target;
	}
	return false;
}

bool function_recurs(Dwfl_Module *module, Dwarf_Addr start)
{
	struct image image = image_of(module);
	struct call_search search = { { start }, 1 };
	size_t searched = 0;
	for (int depth = 0; depth < MAX_CYCLE_CALLS; depth++)
		for (size_t level_end = search.count; searched < level_end; searched++)
			if (add_callees(&search, &image, search.found[searched]))
				return true;
	return false;
}

bool function_never_returns(Dwfl_Module *module, Dwarf_Addr start)
{
	struct image image = image_of(module);
	struct bytes code = code_of(&image, start);
	ZydisDecoder decoder = instruction_decoder(true);
	struct instruction instruction;
	for (uint32_t at = 0; at < code.size; at = instruction_end(&instruction))
		if (!instruction_decode(&decoder, code, at, (uint32_t)code.size, &instruction,
		                        NULL) ||
		    instruction.decoded.mnemonic == ZYDIS_MNEMONIC_RET ||
		    (instruction.flow == FLOW_JUMP && instruction.target == NO_TARGET))
			return false;
	return code.size > 0;
}

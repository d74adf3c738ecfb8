/* The decoders, against objdump, the processor and damaged files. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "executor/observe/go_table.h"
#include "executor/observe/trampoline.h"
#include "tests/executor/observed.h"
#include "tests/support/sandbox.h"

#ifdef __x86_64__

enum {
	DAMAGED_FILES = 1500,
	OPERAND_PAIRS = 20000,
};

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool is_block(const struct blocks *blocks, uint32_t offset)
{
	size_t index = blocks_before(blocks, offset);
	return index < blocks->count && blocks->offsets[index] == offset;
}

static bool is_in_function(const struct code_file *file, uint32_t offset)
{
	const struct code_function *function =
		&file->functions[code_file_function_at(file, offset)];
	return offset - function->offset < function->size;
}

Test(decoding, blocks_start_where_objdump_shows_them)
{
	const char *path = build_path("bench/agreement");
	struct code_file file;
	struct blocks blocks;
	struct error err;
	cr_assert(code_file_init(&file, path, SIZE_MAX, &err), "%s", err.message);
	blocks_init(&blocks, &file);

	char *command = alloc_format("objdump -d --no-show-raw-insn -j .text '%s'", path);
	FILE *listing = popen(command, "r"); // NOLINT(cert-env33-c)
	size_t listed = 0;
	bool leads = false;
	for (char line[512], *rest; fgets(line, sizeof line, listing);) {
		uint32_t offset = (uint32_t)(strtoull(line, &rest, 16) - file.address);
		if (!starts_with(rest, ":\t") || !is_in_function(&file, offset) ||
		    strstr(rest, "nop") || strstr(rest, "xchg   %ax,%ax"))
			continue;
		const char *text =
			rest + strlen(starts_with(rest, ":\tnotrack") ? ":\tnotrack " : ":\t");
		listed += is_block(&blocks, offset);
		cr_assert(!leads || is_block(&blocks, offset), "%s", line);
		leads = text[0] == 'j' || starts_with(text, "ret");
		uint64_t target =
			leads ? strtoull(text + strcspn(text, " "), NULL, 16) - file.address
			      : UINT64_MAX;
		if (target < file.code.size && is_in_function(&file, (uint32_t)target))
			cr_assert(blocks_is_target(&blocks, (uint32_t)target), "%s", line);
	}
	if (pclose(listing) != 0)
		cr_skip_test("objdump is not installed");
	cr_assert(listed == blocks.count && listed > 1000, "%zu of %zu", listed, blocks.count);
	free(command);
	blocks_finish(&blocks);
	code_file_finish(&file);
}

/* Mostly in the headers, which lie at the file's two ends. */
static void damage(struct buffer *contents, struct rng *rng)
{
	for (size_t left = 1 + rng_below(rng, 24); left > 0; left--) {
		size_t at = rng_below(rng, rng_one_in(rng, 3) ? contents->size : 2048);
		at = rng_one_in(rng, 2) ? at : contents->size - 1 - at;
		contents->data[at] = rng_one_in(rng, 3) ? UINT8_MAX : (uint8_t)rng_next(rng);
	}
	if (rng_one_in(rng, 16))
		contents->size = rng_below(rng, contents->size);
}

static void decode_everything(struct code_module *module, struct plan *plan)
{
	struct trampolines trampolines = { 0 };
	blocks_init(&module->blocks, &module->file);
	plan->patch_count = 0;
	for (size_t i = 0; i < module->file.function_count; i++)
		trampolines_add(&trampolines, plan, module, 0, &module->file.functions[i]);
	for (size_t i = 0; i < plan->patch_count; i++)
		cr_assert_leq(plan->patches[i].offset + plan->patches[i].size,
		              module->file.code.size);
	trampolines_finish(&trampolines);
	blocks_finish(&module->blocks);
}

Test(decoding, a_damaged_file_is_refused_or_decoded)
{
	struct bytes original = sandbox_read(build_path("tests/targets/compares_optimised"));
	struct plan *plan = alloc_zeroed(1, sizeof *plan);
	struct buffer contents = { 0 };
	struct rng rng = { 1 };
	size_t decoded = 0;
	for (size_t round = 0; round < DAMAGED_FILES; round++) {
		struct code_module module = { .path = NULL };
		struct error err;
		contents.size = 0;
		buffer_append(&contents, original);
		cr_assert_not_null(contents.data);
		damage(&contents, &rng);
		if (code_file_init(&module.file, sandbox_write("damaged", buffer_view(&contents)),
		                   COVERAGE_MAX_CODE_BYTES, &err)) {
			decode_everything(&module, plan);
			decoded++;
		}
		code_file_finish(&module.file);
	}
	cr_assert(decoded > DAMAGED_FILES / 4 && decoded < DAMAGED_FILES);
	buffer_finish(&contents);
	free(plan);
}

static struct bytes go_section_of(const struct code_file *file)
{
	size_t names;
	GElf_Shdr header;
	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    strstr(elf_strptr(file->elf, names, header.sh_name), "gopclntab"))
			return (struct bytes){ elf_getdata(section, NULL)->d_buf, header.sh_size };
	return (struct bytes){ 0 };
}

Test(decoding, a_stripped_go_program_names_its_functions_however_its_table_is_damaged)
{
	struct code_file file;
	struct error err;
	cr_assert(code_file_init(&file, "/usr/bin/tomljson", SIZE_MAX, &err), "%s", err.message);
	size_t mains = 0;
	for (size_t i = 0; i < file.function_count; i++) {
		const char *name = file.functions[i].name ? file.functions[i].name : "";
		mains += strcmp(name, "main.main") == 0;
		cr_assert_not(starts_with(name, "runtime."), "%s", name);
	}
	cr_expect_eq(mains, 1);

	struct buffer copy = { 0 };
	struct rng rng = { 1 };
	size_t read = 0;
	for (int round = 0; round < 200; round++) {
		copy.size = 0;
		buffer_append(&copy, go_section_of(&file));
		cr_assert_gt(copy.size, 100);
		copy.data[rng_below(&rng, 72)] = (uint8_t)rng_next(&rng);
		copy.size -= round % 2 ? rng_below(&rng, copy.size) : 0;
		struct go_table table;
		if (!go_table_init(&table, buffer_view(&copy), 0))
			continue;
		read++;
		for (size_t i = 0; i < table.count; i++) {
			const uint8_t *name = (const uint8_t *)go_table_at(&table, i).name;
			if (name && (name < copy.data ||
			             name + strlen((const char *)name) >= copy.data + copy.size))
				cr_assert_fail("a name lies outside the table");
		}
	}
	cr_expect(read > 20 && read < 200);
	buffer_finish(&copy);
	code_file_finish(&file);
}

/* Sets `holds` to the eight conditions, in the processor's order. */
#define ON_PROCESSOR(instruction, size)                                                 \
	__asm__ volatile(instruction                                                    \
	                 " %" size "1, %" size "0; seto (%2); setb 1(%2); sete 2(%2);"  \
	                 "setbe 3(%2); sets 4(%2); setp 5(%2); setl 6(%2); setle 7(%2)" \
	                 : "+&r"(left)                                                  \
	                 : "r"(right), "r"(holds)                                       \
	                 : "cc", "memory")

#define OPERATION(name, instruction)                                                 \
	static void name(size_t width, uint64_t left, uint64_t right, bool holds[8]) \
	{                                                                            \
		if (width == 1)                                                      \
			ON_PROCESSOR(instruction, "b");                              \
		else if (width == 2)                                                 \
			ON_PROCESSOR(instruction, "w");                              \
		else if (width == 4)                                                 \
			ON_PROCESSOR(instruction, "k");                              \
		else                                                                 \
			ON_PROCESSOR(instruction, "q");                              \
	}

OPERATION(subtracts, "sub")
OPERATION(adds, "add")
OPERATION(ands, "and")
OPERATION(xors, "xor")

/* Often near 0 or the sign bit. */
static uint64_t pick_operand(struct rng *rng, size_t width)
{
	uint64_t edge = rng_one_in(rng, 2) ? 0 : width_mask(width) / 2;
	return rng_one_in(rng, 3) ? rng_next(rng) : edge + rng_below(rng, 5) - 2;
}

Test(decoding, an_outcome_is_what_the_processor_finds)
{
	static void (*const operations[])(size_t, uint64_t, uint64_t, bool[8]) = {
		[SITE_SUBTRACTS] = subtracts,
		[SITE_ADDS] = adds,
		[SITE_ANDS] = ands,
		[SITE_XORS] = xors,
	};
	struct rng rng = { 1 };
	for (size_t round = 0; round < OPERAND_PAIRS; round++) {
		size_t first = rng_below(&rng, 8), second = rng_below(&rng, 8);
		struct site site = { .conditions = { (uint8_t)(2 * first),
			                             (uint8_t)(2 * second) } };
		site.width = (uint8_t)(1 << rng_below(&rng, 4));
		site.operation = (uint8_t)rng_below(&rng, COUNT_OF(operations));
		uint64_t operands[2];
		for (size_t side = 0; side < 2; side++)
			operands[side] = pick_operand(&rng, site.width);
		bool holds[8] = { false };
		operations[site.operation](site.width, operands[0], operands[1], holds);
		struct comparison comparison;
		site_compare(&site, 0, operands, &comparison);
		cr_assert_eq(comparison.outcome, holds[first] | holds[second] << 1);
	}
}

#endif

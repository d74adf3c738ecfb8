/* code_file.h: the machine code of a program or library, and where its functions are. */
#pragma once
#include <gelf.h>

#include "base/bytes.h"
#include "base/error.h"

/* Offsets are from the start of the executable segment. */
struct code_function {
	uint32_t offset;
	uint32_t size;
	const char *name; /* NULL if the file has none for it */
};

struct code_import {
	uint64_t slot; /* the address that the loader fills in, or that of a function of the file's
	                  own */
	const char *name;
	uint64_t resolver; /* of an indirect function, which has the name; else 0 */
};

struct code_file {
	int fd;
	Elf *elf;
	struct bytes code; /* the executable segment */
	uint64_t address;  /* of that, in the file's terms */
	/* Its whole pages that hold nothing but code. */
	uint64_t pure_start;
	uint64_t pure_end;
	/* From the unwind tables and the symbols. They are in rising order, and do not overlap. */
	struct code_function *functions;
	size_t function_count;
	struct code_import *imports; /* by rising slot */
	size_t import_count;
};

/* Refuses, with a clause, a file that cannot be observed or has over max_bytes of code. Call
 * code_file_finish in either case. */
bool code_file_init(struct code_file *file, const char *path, size_t max_bytes, struct error *err);
void code_file_finish(struct code_file *file);

/* The index of the last function that starts at or before the offset. */
size_t code_file_function_at(const struct code_file *file, uint32_t offset);

/* The name of the function that the loader puts in a slot, or that starts there; or NULL. */
const char *code_file_import_at(const struct code_file *file, uint64_t slot);

/* The data from an address to the end of its section; empty if there is none. It reads the
 * file, so only one thread may call it at a time. */
struct bytes code_file_data_at(const struct code_file *file, uint64_t address);

/* coverage.h: the target's modules, their blocks, and which of those have been reached. All the
 * executors of a campaign share one, and any thread may call any function. */
#pragma once
#include "executor/observe/blocks.h"
#include "forkserver/protocol.h"

/* More is left out, with a notice. */
#define COVERAGE_MAX_CODE_BYTES ((size_t)64 << 20)

enum reached_by {
	REACHED_BY_ANY = 1 << 0,
	REACHED_BY_VALID = 1 << 1,
	REACHED_BY_EMPTY = 1 << 2, /* the empty input, whatever its verdict */
	REACHED_AT_START = 1 << 3, /* before the snapshot, and so by every input */
};

/* A program or library that is observed. It never changes. */
struct code_module {
	char *path;
	struct shim_file_id id;
	struct code_file file;
	struct blocks blocks;
	uint32_t first_block; /* blocks are numbered across modules */
};

struct block_counts {
	uint64_t valid;
	uint64_t any;
	uint64_t total;
	/* Leaving out those that the empty input reaches, which include the start-up. */
	uint64_t valid_beyond_empty;
	uint64_t any_beyond_empty;
};

/* The strings last as long as the coverage, and are not escaped. */
struct function_coverage {
	const char *module; /* its path */
	const char *name;   /* NULL if it has none */
	uint64_t address;   /* in the file, as a disassembler shows it */
	struct block_counts counts;
};

struct module_coverage {
	const char *path;
	struct block_counts counts;
	struct function_coverage *functions; /* by rising address */
	size_t function_count;
};

/* The modules that count, in the order in which they were loaded: the program, those that the user
 * named, and those in which some input has reached more than the empty one. */
struct coverage_summary {
	struct block_counts counts;
	struct module_coverage *modules;
	size_t module_count;
};

struct coverage;

/* Observes the modules whose file names hold one of the names. With none, observes all but the C
 * and C++ runtimes and the sanitizers'. Borrows names. */
struct coverage *coverage_create(const struct bytes_list *names);

/* Accepts NULL. */
void coverage_destroy(struct coverage *coverage);

/* The module for a loaded file, decoded on first use. NULL if it is not to be observed; then, the
 * first time, err has a line for the user if that is not by choice, and is otherwise empty. */
const struct code_module *coverage_module(struct coverage *coverage, const char *path,
                                          struct shim_file_id id, struct error *err);

/* Takes a module out of the counts. True if it was in them. */
bool coverage_drop(struct coverage *coverage, const struct code_module *module);

/* Whether it has not been dropped. */
bool coverage_observes(struct coverage *coverage, const struct code_module *module);

/* Grows with each module that is dropped. It takes no lock. */
unsigned coverage_loss_count(struct coverage *coverage);

/* Tells every executor to observe no more. True for the first caller. */
bool coverage_end(struct coverage *coverage);
bool coverage_has_ended(struct coverage *coverage);

/* One of the user's names that no loaded file has had so far, or NULL. */
const char *coverage_unmatched_name(struct coverage *coverage);

/* Marks blocks with some enum reached_by flags. Returns how many lacked one of them. */
size_t coverage_mark(struct coverage *coverage, const uint32_t *blocks, size_t count,
                     unsigned flags);

/* Marks the blocks of a whole run of the empty input, once those after the snapshot are marked. */
void coverage_mark_start_up(struct coverage *coverage, const uint32_t *blocks, size_t count);

/* For the use of code_file_data_at. */
void coverage_lock(struct coverage *coverage);
void coverage_unlock(struct coverage *coverage);

/* The counts of a summary, at little cost. */
struct block_counts coverage_totals(struct coverage *coverage);

void coverage_summarise(struct coverage *coverage, struct coverage_summary *summary);
void coverage_summary_finish(struct coverage_summary *summary);

/* observed.h: an executor that observes its target, for tests. Every function asserts success. */
#pragma once
#include "executor/observe/watcher.h"
#include "tests/executor/rig.h"

enum {
	MAX_TEXTS = 32
};

struct observed {
	struct bytes_list names;
	struct coverage *coverage;
	struct executor *executor;
	struct watcher *watcher;
	struct buffer notices;
};

/* Skips the test where nothing can be observed. name, as for --observe, may be NULL. */
void observed_init(struct observed *observed, struct executor_options options, const char *name);
void observed_finish(struct observed *observed);

/* Another executor for the same coverage and notices. */
struct executor *observed_open(struct observed *observed, struct executor_options options);

/* Fills inputs, which has room for MAX_TEXTS, and returns how many there are. */
size_t inputs_of(const char *const *texts, struct bytes *inputs);

/* Explores the texts as one batch, and asserts that each ends and prints as in a fresh process. */
void explore_exactly(struct executor *executor, const char *const *texts);

/* The first block of a function. */
uint32_t observed_block(struct observed *observed, const char *function);

/* A bit for each input of the hit log that has the block. Asserts that none has it twice. */
unsigned inputs_that_hit(struct watcher *watcher, uint32_t block);

/* Asserts that the input's traced run ends and prints as a fresh process does. */
struct trace trace_exactly(struct observed *observed, const char *text);

bool trace_has_strings(struct trace trace, struct bytes left, struct bytes right);

/* Asserts that there has been one notice and that it has this text; or none, for NULL. */
void expect_notice(struct observed *observed, const char *text);

/* How many blocks start before the offset. */
size_t blocks_before(const struct blocks *blocks, uint32_t offset);

/* valid_log.h: valid.jsonl, which holds each distinct valid input once, up to its caps. */
#pragma once
#include "base/error.h"
#include "campaign/store/distinct.h"
#include "campaign/store/folder.h"

#define VALID_LOG_NAME "valid.jsonl"
#define VALID_LOG_DEFAULT_DISK_BYTES (UINT64_C(1) << 30)
#define VALID_LOG_DEFAULT_MEMORY_BYTES (UINT64_C(16) << 20)

/* Zero is the default. */
struct valid_log_caps {
	uint64_t disk_bytes;
	uint64_t memory_bytes; /* for telling a new input from an old one */
};

enum valid_log_state {
	VALID_LOG_OPEN,
	VALID_LOG_AT_DISK_CAP,
	VALID_LOG_AT_MEMORY_CAP,
};

struct valid_log {
	const char *folder;
	struct path path;
	int fd;
	uint64_t size;
	uint64_t lines;
	struct valid_log_caps caps;
	_Atomic enum valid_log_state state;
	bool overflowed;      /* now or in an earlier run, so some inputs were only counted */
	struct seen_set seen; /* the inputs that are written or about to be */
	struct distinct_sketch sketch; /* all inputs, so that counting goes on past a cap */
};

/* Opens the log in a folder, which it borrows, and reads what is there already. Call
 * valid_log_finish whether or not this succeeds. */
bool valid_log_init(struct valid_log *log, const char *folder, struct valid_log_caps caps,
                    struct error *err);

/* Accepts all zeros. */
void valid_log_finish(struct valid_log *log);

/* Counts an input, given as bytes_hash with seed 0, and says whether the caller is to write its
 * line. Unlike the rest, this needs no lock. */
static inline bool valid_log_admit(struct valid_log *log, uint64_t hash)
{
	sketch_add(&log->sketch, hash);
	return log->state == VALID_LOG_OPEN && seen_set_add(&log->seen, hash);
}

/* Appends as many of the `count` admitted lines as the caps allow. */
bool valid_log_write(struct valid_log *log, struct bytes lines, size_t count, struct error *err);

/* Exact until a cap is reached, and an estimate after that. */
uint64_t valid_log_count(const struct valid_log *log);

/* Adds to the count the inputs that the log in a folder counted past its caps. */
bool valid_log_count_overflow_of(struct valid_log *log, const char *folder, struct error *err);

/* Saves what a later run needs to go on counting past a cap. */
bool valid_log_checkpoint(const struct valid_log *log, struct error *err);

/* Both views are borrowed for the call. False ends the reading, with err set. */
typedef bool valid_log_visitor(void *context, struct bytes line, struct bytes input,
                               struct error *err);

/* Visits each whole line of a log, which may be growing meanwhile. Names a damaged line. */
bool valid_log_read(const char *path, valid_log_visitor *visit, void *context, struct error *err);

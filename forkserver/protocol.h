/* protocol.h: all that the controller and the shim share.
 *
 * The controller fills in shim_setup and starts the target. The shim answers READY or REFUSED.
 * Each command then gets one reply: RUN_ENDED from a fork server, BATCH_DONE or WORKER_GONE from a
 * persistent one. Commands and replies go over pipes; inputs and outputs sit in shim_shared. */
#pragma once
#include <stdint.h>

#include "forkserver/capture.h"

#define SHIM_PROTOCOL_VERSION 6

/* The last entries of the target's environment, in this order. The shim takes them out again. */
#define SHIM_ENV_ACTIVE "BFUZZ_SHIM=1"
#define SHIM_ENV_BIND_NOW "LD_BIND_NOW=1"
#define SHIM_ENV_PRELOAD "LD_PRELOAD=/proc/self/fd/511"
#define SHIM_ENV_COUNT 3

/* In the name of the one interpreter that cannot preload the shim. */
#define SHIM_MUSL_LOADER "ld-musl"

enum shim_fd {
	SHIM_FD_FIRST = 506,
	SHIM_FD_PLAN = SHIM_FD_FIRST, /* see plan.h */
	SHIM_FD_LOADER,               /* the shim as a program; see loader.c */
	SHIM_FD_COMMANDS,
	SHIM_FD_REPLIES,
	SHIM_FD_SHARED,
	SHIM_FD_LIBRARY, /* the shim itself: LD_PRELOAD cannot hold a path with a space or colon */
};

enum {
	SHIM_MAX_BATCH = 256,
	SHIM_INPUT_BYTES = 2 << 20,
	SHIM_MAX_ARGUMENT_BYTES = 128 << 10, /* the kernel's limit, with the NUL */
	SHIM_MAX_PATH_BYTES = 4096,
	/* What the shim may add to the target's soft memory limits, for its own mappings. */
	SHIM_MEMORY_SLACK_BYTES = 512 << 20,
	SHIM_MAX_HITS = 256 << 10, /* for each command */
	SHIM_MAX_FOCUS = 64,
	SHIM_MAX_NEW_MODULES = 256,
	SHIM_MAX_TRACED_RUNS = 32,      /* for each command */
	SHIM_MAX_COMPARISONS = 8 << 10, /* for each run */
	SHIM_MAX_VISITS = 300,          /* that are logged for one site in one run */
	SHIM_MAX_OPERAND_BYTES = 32,
	SHIM_OPENED_BYTES = 64 << 10,
	SHIM_MAX_STEPS = 64,
	SHIM_MAX_CUTS = 8,
	SHIM_CYCLE_SHIFT = 10, /* a trail's unit of time is 2^this processor cycles */
	/* In openat's unused fifth argument: the controller need not look at this call. */
	SHIM_HARMLESS_OPEN_MARK = 0x73696e6b,
};

/* What a server observes. The two that watch blocks differ only in which have been retired. */
enum shim_watch {
	SHIM_WATCH_ANY,
	SHIM_WATCH_VALID,
	SHIM_BLOCK_WATCHES,
	SHIM_WATCH_COMPARISONS = SHIM_BLOCK_WATCHES,
	SHIM_WATCH_FOCUS, /* only the blocks that a command names, in each of its runs */
	SHIM_WATCH_NOTHING,
};

enum shim_role {
	SHIM_ROLE_FORK,
	SHIM_ROLE_PERSISTENT,
};

/* Where the target is stopped. */
enum shim_point {
	SHIM_POINT_BEFORE_MAIN,
	SHIM_POINT_FIRST_TOUCH, /* the first call that could tell it anything about the input */
	SHIM_POINT_FIRST_READ,  /* the first call that takes bytes; it may have seen a false size */
};

enum shim_refusal {
	SHIM_REFUSAL_NONE,
	SHIM_REFUSAL_VERSION,
	SHIM_REFUSAL_NO_DISPATCH,
	SHIM_REFUSAL_NO_PROC,
	SHIM_REFUSAL_THREADS,
	SHIM_REFUSAL_CHILDREN,
	SHIM_REFUSAL_SHARED_MEMORY,
	SHIM_REFUSAL_DESCRIPTOR,
	SHIM_REFUSAL_TIMER,
	SHIM_REFUSAL_RESOURCES,
	SHIM_REFUSAL_UNLOADABLE,
	SHIM_REFUSAL_FILES,
	SHIM_REFUSAL_COUNT,
};

struct shim_command {
	uint32_t first; /* runs[first] up to runs[end] */
	uint32_t end;
	uint32_t trickle;
	uint32_t timeout_ms; /* of processor time; a fork server leaves this to the controller */
};

enum shim_reply_kind {
	SHIM_READY,
	SHIM_REFUSED,      /* value is a shim_refusal */
	SHIM_RUN_ENDED,    /* value is a wait status */
	SHIM_RUN_LEFT_KIN, /* the same, but processes that it started live on */
	SHIM_BATCH_DONE,
	SHIM_WORKER_GONE, /* at runs[current]; an all-zero command starts another */
};

struct shim_reply {
	uint32_t kind;
	int32_t value;
};

enum shim_run_end {
	SHIM_RUN_DEFERRED, /* it did what a restore cannot undo: run it in a process of its own */
	SHIM_RUN_EXITED,
	SHIM_RUN_TIMED_OUT,
	SHIM_RUN_CUT,
};

#define SHIM_EXTENT_UNKNOWN UINT32_MAX

struct shim_span {
	uint32_t offset;
	uint32_t size;
};

struct shim_run {
	struct shim_span input;
	struct shim_span output[CAPTURE_STREAMS];
	uint32_t end;
	int32_t code;  /* the exit status; if deferred, the system call's number or minus the signal
	                */
	uint32_t time; /* that it took, in a trail's unit */
	uint32_t read_extent;
	uint32_t trickled;             /* so many bytes of the input are served one at a time */
	struct shim_span log;          /* its hits, or its comparisons */
	uint32_t log_before_complaint; /* the log's size at the first write to standard error, plus
	                                  one */
	uint32_t comparisons_made;     /* logged or not */
	/* The rest is for an observed run in a process of its own. */
	uint8_t kept_handlers; /* it exited with the shim's in place */
	uint8_t is_abandoned;  /* by the shim, in any of its processes, so its ending is false */
	uint8_t intrusion;     /* a shim_trouble, if that was the reason */
	uint8_t intruded_module;
};

/* A point is a system call's number << 16, its first argument << 8, and these. */
enum {
	SHIM_AFTER_OUT = 1, /* the run has printed there */
	SHIM_AFTER_ERR = 2,
};

/* The first points that a run has passed, each once. */
struct shim_trail {
	uint32_t count;
	uint32_t length; /* in time; 0 unless the run reached its end */
	struct shim_step {
		uint32_t point;
		uint32_t printed; /* bytes, by then */
		uint32_t time;
	} steps[SHIM_MAX_STEPS];
};

/* A run that passes this point will print no more, and exit with this status. */
struct shim_cut {
	uint32_t point;
	int32_t status;
};

/* An entry of a run's log. Of strings, the operands follow in SHIM_TEXT_ENTRIES further entries. */
struct shim_comparison {
	uint32_t site;
	uint16_t sizes[2]; /* of strings */
	uint64_t operands[2];
};

enum {
	SHIM_TEXT_ENTRIES = 3
};

struct shim_file_id {
	uint64_t device; /* major << 32 | minor */
	uint64_t inode;
};

struct shim_setup {
	uint32_t version;
	uint32_t role;
	uint32_t point;
	uint32_t input_as_text;
	uint32_t watch;
	uint32_t pins_clock;
	struct shim_file_id input;
	struct shim_file_id streams[CAPTURE_STREAMS];
	char input_path[SHIM_MAX_PATH_BYTES];
	char folder[SHIM_MAX_PATH_BYTES];  /* that the target starts in, and may change */
	char program[SHIM_MAX_PATH_BYTES]; /* for the loader; the shim sets it as it follows an exec
	                                    */
};

enum shim_trouble {
	SHIM_TROUBLE_NONE,
	SHIM_TROUBLE_FORBIDDEN,    /* the host does not let code be changed */
	SHIM_TROUBLE_CODE_CHANGED, /* it is not as in its file */
	SHIM_TROUBLE_CODE_READ,
	SHIM_TROUBLE_COUNT,
};

struct shim_observer {
	/* Set by the controller, for the next command. */
	uint32_t rearms; /* breakpoints that its runs hit are put back at its end */
	uint32_t focus_count;
	uint32_t focus[SHIM_MAX_FOCUS];
	uint32_t skipped_comparisons; /* at the start of each run */

	/* Set by the shim, and cleared by the controller. */
	uint32_t log_used;
	uint32_t trouble;
	uint32_t troubled_module;
	uint32_t new_module_count; /* loaded, and not in the plan */
	uint32_t unused;
	struct shim_new_module {
		struct shim_file_id file;
		char path[SHIM_MAX_PATH_BYTES];
	} new_modules[SHIM_MAX_NEW_MODULES];
	union {
		uint32_t hits[SHIM_MAX_HITS];
		struct shim_comparison comparisons[SHIM_MAX_TRACED_RUNS * SHIM_MAX_COMPARISONS];
	};
};

struct shim_shared {
	struct shim_setup setup;
	volatile uint32_t current; /* the run in progress */
	uint32_t output_used[CAPTURE_STREAMS];
	/* What the target printed before it was stopped, and so prints in every run. */
	uint32_t preamble_size[CAPTURE_STREAMS];
	/* The files that it had opened to read by then: whole paths, each with its NUL. */
	uint32_t opened_size;
	char opened[SHIM_OPENED_BYTES];
	uint8_t preamble[CAPTURE_STREAMS][CAPTURE_BYTES];
	struct shim_run runs[SHIM_MAX_BATCH];
	uint32_t wants_trails;
	uint32_t cut_count;
	struct shim_cut cuts[SHIM_MAX_CUTS];
	struct shim_trail trails[SHIM_MAX_BATCH];
	uint8_t inputs[SHIM_INPUT_BYTES];
	uint8_t outputs[CAPTURE_STREAMS][SHIM_MAX_BATCH * CAPTURE_BYTES];
	struct shim_observer observer;
};

_Static_assert(sizeof(struct shim_command) == 16, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_reply) == 8, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_run) == 64, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_setup) == 12360, "a change needs a new protocol version");
_Static_assert(SHIM_TEXT_ENTRIES * sizeof(struct shim_comparison) >= 2 * SHIM_MAX_OPERAND_BYTES,
               "both strings must fit");
_Static_assert(SHIM_FD_LIBRARY == 511, "SHIM_ENV_PRELOAD spells this number");

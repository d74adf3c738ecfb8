/* protocol.h: all that the controller and the shim share.
 *
 * The controller fills in shim_setup and starts the target. The shim answers READY or REFUSED.
 * Each command then gets one reply: RUN_ENDED from a fork server, BATCH_DONE or WORKER_GONE from a
 * persistent one. Commands and replies go over pipes; inputs and outputs sit in shim_shared. */
#pragma once
#include <stdint.h>

#include "forkserver/capture.h"

#define SHIM_PROTOCOL_VERSION 1

/* The last entries of the target's environment, in this order. The shim takes them out again. */
#define SHIM_ENV_ACTIVE "BFUZZ_SHIM=1"
#define SHIM_ENV_BIND_NOW "LD_BIND_NOW=1"
#define SHIM_ENV_PRELOAD "LD_PRELOAD=/proc/self/fd/511"
#define SHIM_ENV_COUNT 3

enum shim_fd {
	SHIM_FD_COMMANDS = 508,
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
	SHIM_MEMORY_SLACK_BYTES = 256 << 20,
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
	int32_t code; /* the exit status; if deferred, the system call's number or minus the signal
	               */
	uint32_t read_extent;
	uint32_t trickled; /* so many bytes of the input are served one at a time */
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
	struct shim_file_id input;
	struct shim_file_id streams[CAPTURE_STREAMS];
	char input_path[SHIM_MAX_PATH_BYTES];
};

struct shim_shared {
	struct shim_setup setup;
	volatile uint32_t current; /* the run in progress */
	uint32_t output_used[CAPTURE_STREAMS];
	/* What the target printed before it was stopped, and so prints in every run. */
	uint32_t preamble_size[CAPTURE_STREAMS];
	uint32_t unused;
	uint8_t preamble[CAPTURE_STREAMS][CAPTURE_BYTES];
	struct shim_run runs[SHIM_MAX_BATCH];
	uint8_t inputs[SHIM_INPUT_BYTES];
	uint8_t outputs[CAPTURE_STREAMS][SHIM_MAX_BATCH * CAPTURE_BYTES];
};

_Static_assert(sizeof(struct shim_command) == 16, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_reply) == 8, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_run) == 40, "a change needs a new protocol version");
_Static_assert(sizeof(struct shim_setup) == 4160, "a change needs a new protocol version");
_Static_assert(SHIM_FD_LIBRARY == 511, "SHIM_ENV_PRELOAD spells this number");

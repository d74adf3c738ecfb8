/* options.h: what an executor is asked for, and what it says of itself. */
#pragma once
#include <signal.h>

#include "base/error.h"
#include "base/observation.h"
#include "forkserver/guard.h"

#define EXECUTOR_UNLIMITED UINT64_MAX
#define EXECUTOR_OMITTABLE_VARIABLES 255

enum executor_kind {
	EXECUTOR_AUTO, /* the fastest of the others that agrees with spawn */
	EXECUTOR_PERSISTENT,
	EXECUTOR_FORK,
	EXECUTOR_SPAWN,
};

/* What it means when a run stays open and idle. See waiting.h. */
enum waiting {
	WAITING_UNDECIDED,
	WAITING_ACCEPTS,
	WAITING_HANGS,
};

/* All zeros confines as much as the kernel can. */
struct confinement_options {
	/* 0 limits writable memory, to confinement_data_limit. Any other value limits the address
	 * space. */
	uint64_t memory_bytes;
	uint64_t file_bytes;         /* the largest file that the target may write; 0 is 64 MiB */
	const char *writable_folder; /* beside the scratch folder; may be NULL */
	bool allow_writes;           /* anywhere, not only in the scratch folder */
	bool allow_network;
	bool allow_signals; /* to processes outside the target's own tree */
	bool allow_core_files;
};

struct coverage;

/* Apart from argv, all zeros gives the defaults. Borrowed until executor_destroy. */
struct executor_options {
	/* The target's command, ending in NULL. "@@" in an argument stands for the input's path;
	 * with none, and no input_name, the input is standard input. */
	char *const *argv;
	bool input_as_text;     /* "@@" stands for the input itself */
	const char *extension;  /* of the input file, with no dot */
	const char *input_name; /* a fixed path for the input file; may be NULL */
	enum executor_kind kind;
	uint32_t timeout_ms; /* for one run; 0 is 1,000 */
	enum waiting waiting;
	bool has_given_adapter; /* that will say what waiting means, so the trial need not */
	uint8_t ok_status;      /* an exit status that is reported as 0 */
	struct confinement_options confinement;
	struct coverage *coverage; /* if not NULL, the target can be observed, for this */
	bool needs_coverage; /* the caller stops if observing ends, so no notice says otherwise */
	bool guards;         /* make ready for executor_run_guarded */
	bool signals_only;   /* only a signal that ends the target's first process is a crash */
	/* Told of each run that is made for the executor's own ends, or to observe the target, and
	 * whose response the caller would otherwise not see. It must not call the executor. */
	void (*overhear)(void *context, struct bytes input, const struct observation *observation);
	void *overhear_context;
	/* With argv, picks the scratch folder's name. Targets compare that, so it shows in traces.
	 */
	uint64_t seed;
	/* Told, a line at a time, of limits that cannot be applied and of each step down. */
	void (*notice)(void *context, const char *line);
	void *notice_context;
	/* Once this is non-zero, a call that is waiting for the target fails promptly. */
	const volatile sig_atomic_t *interrupted;
};

struct executor_status {
	enum executor_kind kind; /* in use now; never EXECUTOR_AUTO */
	const char *reason;      /* why, as a clause for one line of output */
	uint64_t samples;        /* runs that were replayed in a fresh process */
	uint64_t stable_samples; /* those that gave the very same response */
	/* Grows at each sample that agrees: what was observed before it needs no second look. */
	uint64_t good_samples;
	/* Grows at each mismatch, when a slower executor takes over. Recheck what was saved since
	 * good_samples last grew. */
	uint32_t step_downs;
	uint64_t deferred_runs; /* runs that persistent mode handed to a forked process */
	uint64_t cut_runs;
	uint64_t typical_run_us; /* a fresh process's median time on the trial inputs */
	bool ignores_input;      /* true only if it is sure that no trial run looked at its input */
};

/* How a fresh process differs from the usual one. All zeros is not at all. */
struct run_setting {
	enum guard_layout guard;
	uint32_t grace_ms;       /* so much waiting for a core does not count towards the limit */
	bool is_hasty;           /* the guard records no backtraces */
	bool asks_for_backtrace; /* of runtimes that print one only on request */
	bool omits_folder; /* it starts in /, where the command's relative paths lead nowhere */
	bool omits_variable[EXECUTOR_OMITTABLE_VARIABLES]; /* by place in the usual environment */
};

/* "auto", "persistent", "fork" or "spawn". */
const char *executor_kind_name(enum executor_kind kind);

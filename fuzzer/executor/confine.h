/* confine.h: keep what the target does inside its scratch folder and its own processes.
 * It guards against accidents of generated programs, not against a target written to escape. */
#pragma once
#include "executor/call_filter.h"
#include "executor/mirror.h"
#include "executor/options.h"

struct confinement {
	struct confinement_options options;
	int ruleset_fd; /* Landlock's; -1 if there is none */
	struct call_filter filter;
	const struct mirror *work; /* the target's working directory */
	char *const *argv;
	struct refusals *refusals; /* of fresh processes; shared with their keeper */
	uint64_t data_limit;
	uint64_t task_limit; /* for the user, as RLIMIT_NPROC counts */
};

/* The writable memory that a target gets by default, on a machine with so much. */
uint64_t confinement_data_limit(uint64_t machine_bytes);

/* Tells executor_options' notice of each limit that the kernel cannot apply. Borrows work.
 */
bool confinement_init(struct confinement *confinement, const struct executor_options *options,
                      const struct mirror *work, struct error *err);
void confinement_finish(struct confinement *confinement);

/* Applies, once, the part that a keeper can live under and its children inherit. This starts
 * a thread, so block every signal first. */
bool confinement_enter_keeper(const struct confinement *confinement, bool with_shim);

/* Applies the rest, between vfork and exec. False leaves the cause in errno. */
bool confinement_enter_target(const struct confinement *confinement, bool with_shim);

/* Sends SIGKILL from a keeper to its child, or with whole_group to the group that the child leads.
 * Does nothing for a pid that cannot be a child's. */
void confinement_kill(pid_t child, bool whole_group);

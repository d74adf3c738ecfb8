/* rig.h: run a target under the executors, and beside a plain run that uses none of their code. */
#pragma once
#include <criterion/criterion.h>

#include "executor/executor.h"
#include "tests/support/sandbox.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COMMAND(...) ((char *const *)LIST(__VA_ARGS__))

#ifdef __x86_64__
#define HAS_SNAPSHOTS true
#define FASTEST EXECUTOR_PERSISTENT
#else
#define HAS_SNAPSHOTS false
#define FASTEST EXECUTOR_FORK
#endif

#define FOR_EACH_KIND(kind) \
	for (enum executor_kind(kind) = FASTEST; (kind) <= EXECUTOR_SPAWN; (kind)++)

struct expectation {
	struct executor_options options;
	enum executor_kind chosen; /* by auto; 0 for the fastest there is */
	const char *reason;        /* part of the reason that it gives */
	/* Beside some bracket texts. Those in `inputs` must stay in the persistent worker. */
	const char *const *inputs;
	const char *const *deferred_inputs;
	const char *const *slow_inputs; /* deferred too, and run only once by each executor */
};

/* The path of a hazard program. Skips the test if it could not be built here. */
const char *hazard(const char *name);

/* Asserts that auto chooses as expected, that the kinds above its choice are refused, and that the
 * rest give a plain run's ending and output on every input, in several orders. */
void expect_exact(struct expectation expected);

/* These assert success. The trial is a short one: see short_trial.h. */
struct executor *open_executor(struct executor_options options);
struct observation run_text(struct executor *executor, const char *text);

/* Asserts that the run exits with this status. */
void expect_status(struct executor *executor, const char *text, int status);

/* For executor_options' notice: adds the line to a struct buffer. */
void keep_notice(void *buffer, const char *line);

/* Likewise: skips the test if this kernel cannot confine the target. */
void skip_if_unconfined(void *context, const char *line);

/* A child that only sleeps, for a target to try to signal. */
pid_t start_bystander(void);

/* How many living processes descend from this one. Orphans count once this process has called
 * adopt_orphans. */
size_t count_descendants(void);
void adopt_orphans(void);

/* The descendants with this name, oldest first. Returns how many there are. */
size_t find_descendants(const char *name, pid_t *pids, size_t capacity);

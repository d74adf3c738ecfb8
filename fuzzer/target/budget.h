/* budget.h: when the work is over. One budget is shared by all workers. */
#pragma once
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define US_PER_SECOND UINT64_C(1000000)

enum stop_reason {
	STOP_NOT_YET,
	STOP_DONE,
	STOP_TIME,
	STOP_EXECS,
	STOP_INTERRUPTED,
	STOP_EXHAUSTED, /* the search has nothing left to try */
	STOP_HOPELESS,  /* the target gives one and the same rejection to everything */
	STOP_FAILED,
};

/* Zero is no limit. */
struct limits {
	uint64_t seconds;
	uint64_t execs;
	/* May be NULL. If not, SIGALRM must set it: that ends a run that goes on long past the time
	 * limit. */
	const volatile sig_atomic_t *interrupted;
};

struct budget {
	struct limits limits;
	uint64_t start_us;
	_Atomic uint64_t execs; /* real runs since start_us */
	_Atomic enum stop_reason reason;
};

/* Starts the clock. */
void budget_init(struct budget *budget, struct limits limits);

/* Time spent between these two, and all time before them, does not count. Only for use before the
 * work and the threads start. */
void budget_hold_clock(struct budget *budget);
void budget_restart_clock(struct budget *budget);

/* When the time limit is passed by this much, or UINT64_MAX if there is none. */
uint64_t budget_deadline_us(const struct budget *budget, uint64_t overtime_us);

/* Ends the work for everyone. The first reason stays. */
void budget_stop(struct budget *budget, enum stop_reason reason);

/* Whether work may go on, looking at the clock and at interruptions but not at the run count. */
bool budget_has_time(struct budget *budget, uint64_t now_us);

/* Whether work may go on, looking at the run count. */
bool budget_has_execs(struct budget *budget);

/* A clause such as "the time limit was reached". */
const char *stop_reason_text(enum stop_reason reason);

/* threads.h: run the target's threads in turn on one kernel thread, so that a snapshot has them
 * all.
 *
 * A thread keeps its turn until it waits, yields, or meets a tick. The table lies in memory that a
 * restore puts back like the target's own. Only a persistent server and its workers do this. */
#pragma once
#include "forkserver/snapshot/context.h"
#include "forkserver/snapshot/signals.h"

#define THREAD_NEVER UINT64_MAX

enum thread_state {
	THREAD_UNUSED,
	THREAD_READY,
	THREAD_WAITING,
	/* In a call that only the kernel can end, which is made again now and then. A run cannot
	 * bring that about without being deferred, so there the thread only waits. */
	THREAD_POLLING,
};

struct thread {
	enum thread_state state;
	int id;
	const int *futex; /* that it waits for; may be NULL */
	uint32_t futex_bits;
	int late_result;      /* of its call, if the deadline comes */
	uint64_t deadline_ns; /* as timeline_now_ns */
	long result;          /* of its call, once has_result */
	bool has_result;
	int *id_to_clear; /* when it ends */
	void *const *robust_list;
	uintptr_t pointer; /* the thread pointer, in FS */
	struct thread_signals signals;
};

/* False if there is no memory for the table. */
bool threads_init(void);

/* Whether the target has ever started a thread. The functions after threads_add need that. */
bool threads_exist(void);

long threads_own_id(void);

/* Whether this is the id of a thread that the kernel does not know. */
bool threads_is_stand_in(long id);

void threads_set_pointer(uintptr_t pointer);

/* Makes a thread that starts as the current one returns from its call, but on this stack. May defer
 * the run. */
struct thread *threads_add(uintptr_t stack_pointer);

struct thread *threads_current(void);

/* These take effect in threads_switch. With THREAD_READY the current thread only gives up its turn,
 * and with THREAD_UNUSED it ends. */
void threads_leave(enum thread_state state, uint64_t deadline_ns, int late_result);

/* Wakes up to count of those that wait for the futex, and moves up to moved_count more to another.
 * Returns how many that was in all. */
long threads_wake(const int *futex, uint32_t bits, long count, const int *other, long moved_count);

/* How many have not ended. */
size_t threads_count(void);

/* Whether the last call needs threads_switch before the target goes on. */
bool threads_must_switch(void);

/* Changes a signal handler's context into that of the thread whose turn it is. If all wait, time
 * moves on to the first deadline. May defer the run. */
void threads_switch(ucontext_t *context);

/* Likewise, for a thread that has had the processor long enough. */
void threads_preempt(ucontext_t *context);

/* Whether any other thread could go on at once. With retries, those that poll count. */
bool threads_have_work(bool retries);

/* For a worker. A run may skip so much time, and no more. */
void threads_start_run(uint32_t timeout_ms);

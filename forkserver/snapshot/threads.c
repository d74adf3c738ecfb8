#include "forkserver/snapshot/threads.h"

#include <asm/prctl.h>
#include <sys/mman.h>

#include "forkserver/original.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/patch.h"
#include "forkserver/snapshot/timeline.h"
#include "forkserver/snapshot/worker_exits.h"

enum {
	MAX_THREADS = 256,
	/* Past the largest id that the kernel gives, so that no real process is meant by one. */
	FIRST_STAND_IN_ID = (4 << 20) + 1,
};

static struct table {
	size_t count; /* of slots that have been used; 0 until a second thread starts */
	size_t current;
	int next_id;
	struct thread threads[MAX_THREADS];
	struct context contexts[MAX_THREADS];
} * table;

static bool must_switch;
static bool keeps_turn;
static struct thread *newborn;
static uintptr_t newborn_stack;

static bool is_in_worker;
static uintptr_t snapshot_pointer;
static bool pointer_has_changed;
static uint64_t skippable_ns =
	10 * NS_PER_SECOND; /* before the snapshot, as long as a start takes */

static uintptr_t read_pointer(void)
{
	uintptr_t pointer = 0;
	sys(SYS_arch_prctl, ARCH_GET_FS, &pointer);
	return pointer;
}

bool threads_init(void)
{
	table = shim_map(sizeof *table, PROT_READ | PROT_WRITE, -1);
	return table != NULL;
}

bool threads_exist(void)
{
	return table && table->count > 0;
}

struct thread *threads_current(void)
{
	return &table->threads[table->current];
}

long threads_own_id(void)
{
	return threads_exist() ? threads_current()->id : original_process_id();
}

bool threads_is_stand_in(long id)
{
	return threads_exist() && (int)id >= FIRST_STAND_IN_ID && (int)id < table->next_id;
}

void threads_set_pointer(uintptr_t pointer)
{
	if (is_in_worker && !pointer_has_changed) {
		snapshot_pointer = read_pointer();
		pointer_has_changed = true;
	}
	sys(SYS_arch_prctl, ARCH_SET_FS, pointer);
}

static void start_threading(void)
{
	if (!timeline_take_over())
		worker_defer_run();
	table->threads[0] = (struct thread){
		.state = THREAD_READY,
		.id = (int)(is_in_worker ? original_process_id() : sys(SYS_getpid)),
	};
	int *id_to_clear = NULL;
	sys(SYS_prctl, PR_GET_TID_ADDRESS, &id_to_clear);
	table->threads[0].id_to_clear = id_to_clear;
	table->count = 1;
	table->next_id = FIRST_STAND_IN_ID;
}

struct thread *threads_add(uintptr_t stack_pointer)
{
	if (!threads_exist())
		start_threading();
	size_t slot = 1;
	while (slot < table->count && table->threads[slot].state != THREAD_UNUSED)
		slot++;
	if (slot == MAX_THREADS)
		worker_defer_run();
	table->count += slot == table->count;
	newborn = &table->threads[slot];
	*newborn = (struct thread){
		.state = THREAD_READY,
		.id = table->next_id++,
		.has_result = true,
		.pointer = read_pointer(),
		.signals = { signals_of_thread()->mask, { .ss_flags = SS_DISABLE } },
	};
	newborn_stack = stack_pointer;
	must_switch = keeps_turn = true;
	return newborn;
}

void threads_leave(enum thread_state state, uint64_t deadline_ns, int late_result)
{
	struct thread *thread = threads_current();
	thread->state = state;
	thread->deadline_ns = deadline_ns;
	thread->late_result = late_result;
	must_switch = true;
}

static void end_wait(struct thread *thread, long result)
{
	thread->state = THREAD_READY;
	thread->futex = NULL;
	thread->deadline_ns = 0;
	thread->result = result;
	thread->has_result = true;
}

long threads_wake(const int *futex, uint32_t bits, long count, const int *other, long moved_count)
{
	long done = 0;
	for (size_t i = 0; i < table->count && done < count + moved_count; i++) {
		struct thread *thread = &table->threads[i];
		if (thread->futex != futex || !(thread->futex_bits & bits))
			continue;
		if (done++ < count)
			end_wait(thread, 0);
		else
			thread->futex = other;
	}
	return done;
}

size_t threads_count(void)
{
	size_t count = 0;
	for (size_t i = 0; i < table->count; i++)
		count += table->threads[i].state != THREAD_UNUSED;
	return count;
}

bool threads_must_switch(void)
{
	return must_switch;
}

/* The first in this state after the current one, which comes last; or NULL. */
static struct thread *next_in(enum thread_state state)
{
	for (size_t step = 1; step <= table->count; step++) {
		struct thread *thread = &table->threads[(table->current + step) % table->count];
		if (thread->state == state)
			return thread;
	}
	return NULL;
}

static void retry_polls(void)
{
	for (struct thread *thread; !is_in_worker && (thread = next_in(THREAD_POLLING));)
		thread->state = THREAD_READY;
}

bool threads_have_work(bool retries)
{
	if (retries)
		retry_polls();
	return next_in(THREAD_READY) != threads_current();
}

/* Returns the first deadline that is still to come. */
static uint64_t end_overdue_waits(void)
{
	uint64_t now_ns = 0, first_ns = THREAD_NEVER;
	for (size_t i = 0; i < table->count; i++) {
		struct thread *thread = &table->threads[i];
		if (thread->state < THREAD_WAITING || thread->deadline_ns == THREAD_NEVER)
			continue;
		now_ns = now_ns ? now_ns : timeline_now_ns();
		if (thread->deadline_ns > now_ns) {
			first_ns = thread->deadline_ns < first_ns ? thread->deadline_ns : first_ns;
			continue;
		}
		/* One that polls stands before its call. */
		if (thread->state == THREAD_POLLING)
			table->contexts[i].registers[REG_RIP] += SYSCALL_INSTRUCTION_BYTES;
		end_wait(thread, thread->late_result);
	}
	return first_ns;
}

static struct thread *choose_next(void)
{
	for (;;) {
		uint64_t first_ns = end_overdue_waits();
		if (!next_in(THREAD_READY))
			retry_polls();
		if (next_in(THREAD_READY))
			return next_in(THREAD_READY);
		uint64_t now_ns = timeline_now_ns();
		uint64_t wait_ns = first_ns > now_ns ? first_ns - now_ns : 0;
		if (wait_ns > skippable_ns)
			worker_defer_run();
		skippable_ns -= wait_ns;
		timeline_skip(wait_ns);
	}
}

void threads_switch(ucontext_t *context)
{
	bool stays = keeps_turn;
	must_switch = keeps_turn = false;
	if (stays) {
		struct context *start = &table->contexts[newborn - table->threads];
		context_save(start, context);
		start->registers[REG_RSP] = (greg_t)newborn_stack;
		return;
	}
	struct thread *leaving = threads_current();
	context_save(&table->contexts[table->current], context);
	leaving->pointer = read_pointer();
	leaving->signals = *signals_of_thread();

	struct thread *next = choose_next();
	table->current = (size_t)(next - table->threads);
	context_load(&table->contexts[table->current], context);
	greg_t *registers = context->uc_mcontext.gregs;
	registers[REG_RIP] = (greg_t)patch_new_place((uintptr_t)registers[REG_RIP]);
	if (next->has_result)
		registers[REG_RAX] = next->result;
	next->has_result = false;
	*signals_of_thread() = next->signals;
	if (next->pointer != leaving->pointer)
		threads_set_pointer(next->pointer);
}

void threads_preempt(ucontext_t *context)
{
	retry_polls();
	threads_switch(context);
}

void threads_start_run(uint32_t timeout_ms)
{
	is_in_worker = true;
	must_switch = keeps_turn = false;
	if (pointer_has_changed)
		sys(SYS_arch_prctl, ARCH_SET_FS, snapshot_pointer);
	pointer_has_changed = false;
	skippable_ns = timeout_ms * UINT64_C(1000000);
	timeline_start_run();
}

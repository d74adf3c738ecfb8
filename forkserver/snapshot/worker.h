/* worker.h: the loop of persistent mode.
 *
 * A worker never lets the target change the kernel's state in a way that it cannot take back.
 * Each system call is answered from memory, passed on because it changes nothing, or recorded to
 * be undone. On any other, and on any signal, the run is dropped and deferred to a real process. */
#pragma once
#include <stdint.h>
#include <ucontext.h>

struct call;

/* Answers a system call of the target's that came by gate_emulate, and may change where it returns
 * to. */
long worker_emulate_patched(const struct call *call, uintptr_t *return_address);

/* Runs batches from the snapshot in this process, until it has to be replaced. That is the target's
 * registers, signal mask and alternate stack, at a system call that has yet to be made. It lies on
 * the target's stack, so it is copied before the first run. */
_Noreturn void worker_run(const ucontext_t *stopped);

/* backtrace.h: the stack of a thread that has stopped under ptrace. */
#pragma once
#include <elfutils/libdwfl.h>
#include <sys/types.h>

#include "base/bytes.h"

enum {
	BACKTRACE_MAX_FRAMES = 128
};

struct frame {
	Dwarf_Addr address;  /* of the instruction that stopped, or within a call */
	Dwfl_Module *module; /* NULL if it is in no file */
};

/* Innermost first. It is valid until its unwinder is next used for another stop. */
struct backtrace {
	struct frame frames[BACKTRACE_MAX_FRAMES];
	size_t count;
	/* If the thread is in a signal handler, the frame that the outermost signal interrupted.
	 * Otherwise 0. */
	size_t interrupted;
};

/* All zeros to begin with. Release its modules with dwfl_end. */
struct unwinder {
	Dwfl *modules;
	pid_t thread;
};

/* The trace is empty if the thread cannot be read. */
void unwinder_trace(struct unwinder *unwinder, pid_t thread, struct backtrace *trace);

/* Makes a trace of return addresses that the same process has saved, up to a zero. */
void unwinder_resolve(const struct unwinder *unwinder, const uint64_t *addresses, size_t capacity,
                      struct backtrace *trace);

/* Whether the frame is of code that reports a crash, or crashes on its caller's behalf. */
bool frame_is_runtime(struct frame frame);

/* Whether it is of a sanitizer, or of the part of C++'s or Rust's standard library that is compiled
 * into the program. Only a symbol can tell. */
bool frame_is_sanitizer(struct frame frame);
bool frame_is_library(struct frame frame);

/* The name of the frame's function, or NULL. */
const char *frame_symbol(struct frame frame);

/* Appends "module+0xoffset function". */
void frame_print(struct frame frame, struct buffer *text);

/* Appends a numbered line for each of the frames from first on, or for as many as are of use. */
void backtrace_print(const struct backtrace *trace, size_t first, struct buffer *text);

#include "executor/crash_place.h"

#include "base/crash_site.h"
#include "executor/functions.h"

enum {
	/* A fault in a helper, the code that misused it, and that code's function. */
	TELLING_FRAMES = 3,
	MAX_PLACE_FRAMES = 10,
	MAX_CYCLE_FUNCTIONS = 6,
	/* From the system call up to abort, and up to the function that a sanitizer exports. */
	MAX_FRAMES_IN_ABORT = 4,
	MAX_FRAMES_IN_A_REPORT = 12,
	CYCLE_REPEATS = 3,
};

static Dwarf_Addr function_of(struct frame frame)
{
	return frame.module ? function_start(frame.module, frame.address) : 0;
}

static size_t count_frames_in(const struct backtrace *trace, size_t first, Dwarf_Addr function)
{
	size_t count = 0;
	for (size_t i = first; i < trace->count; i++)
		count += function_of(trace->frames[i]) == function;
	return count;
}

/* The callers of a recursive function tell how the input was nested, not which bug it met. */
static bool is_recursive(const struct backtrace *trace, size_t index, bool is_wrapper)
{
	struct frame frame = trace->frames[index];
	Dwarf_Addr function = function_of(frame);
	/* What gives up may be called again by its own clearing up. */
	if (count_frames_in(trace, index, function) > 1 ||
	    (!is_wrapper && function_recurs(frame.module, function)))
		return true;
	/* Compilers move the paths that abort out of their function, into one of their own. */
	const struct frame *caller = index + 1 < trace->count ? &trace->frames[index + 1] : NULL;
	Dwarf_Addr entered = caller && caller->module == frame.module
	                             ? function_called_before(frame.module, caller->address + 1)
	                             : 0;
	return entered && entered != function && !function_never_returns(frame.module, entered) &&
	       function_recurs(frame.module, entered);
}

static void print_frames(const struct backtrace *trace, size_t first,
                         const struct backtrace *allocated, struct buffer *place)
{
	size_t printed = 0, telling = 0;
	for (size_t i = first; i < trace->count && trace->frames[i].module; i++) {
		struct frame frame = trace->frames[i];
		bool is_entry_point = printed && i + 1 == trace->count;
		/* A thread's stack may be short, and would pass for the top of any deeper one. */
		if (is_entry_point && frame_is_runtime(frame))
			buffer_append_format(place, SITE_CALLER "the runtime");
		if (frame_is_runtime(frame) || is_entry_point)
			continue;
		/* A container's code is many frames deep. The innermost may hold inlined code of
		 * the program's own. */
		if (telling == 0 && frame_is_library(frame)) {
			if (printed == 0)
				frame_print(frame, place);
			printed = size_max(printed, 1);
			continue;
		}
		Dwarf_Addr function = function_of(frame);
		/* Each wrapper of abort takes a frame, and tells little. */
		telling += telling > 0 || !function_never_returns(frame.module, function);
		if (telling == TELLING_FRAMES)
			frame.address = function;
		buffer_append(place, bytes_of_string(printed++ ? SITE_CALLER : ""));
		frame_print(frame, place);
		/* A function that both made a block and misused it has the whole bug. */
		if (telling == TELLING_FRAMES || printed == MAX_PLACE_FRAMES ||
		    is_recursive(trace, i, telling == 0) ||
		    (allocated && count_frames_in(allocated, 0, function)))
			break;
	}
}

void place_of_heap_error(const struct backtrace *trace, size_t first,
                         const struct backtrace *allocated, struct buffer *place)
{
	/* A bad call has a first frame in no module. */
	first += first < trace->count && !trace->frames[first].module;
	size_t size = place->size;
	print_frames(trace, first, allocated, place);
	if (place->size == size && first < trace->count && trace->frames[first].module)
		frame_print(trace->frames[first], place);
}

void place_of_crash(const struct backtrace *trace, size_t first, struct buffer *place)
{
	place_of_heap_error(trace, first, NULL, place);
}

size_t place_skip_raising(const struct backtrace *trace, size_t first)
{
	size_t end = size_min(trace->count, first + MAX_FRAMES_IN_A_REPORT);
	for (size_t i = first; i < end; i++)
		if (frame_is_sanitizer(trace->frames[i]))
			return i;
	for (size_t i = first; i < size_min(end, first + MAX_FRAMES_IN_ABORT); i++) {
		struct frame frame = trace->frames[i];
		if (frame_is_runtime(frame))
			break;
		if (function_never_returns(frame.module, function_of(frame)))
			return i;
	}
	return first;
}

bool place_of_recursion(const struct backtrace *trace, size_t first, struct buffer *place)
{
	struct recurring {
		struct frame entry;
		size_t count;
	} functions[BACKTRACE_MAX_FRAMES];
	size_t count = 0;
	for (size_t i = first; i < trace->count; i++) {
		struct frame entry = { function_of(trace->frames[i]), trace->frames[i].module };
		size_t at = 0;
		while (at < count && functions[at].entry.address < entry.address)
			at++;
		if (at == count || functions[at].entry.address != entry.address) {
			memmove(functions + at + 1, functions + at,
			        (count++ - at) * sizeof *functions);
			functions[at] = (struct recurring){ entry, 0 };
		}
		functions[at].count++;
	}
	size_t printed = 0;
	for (size_t i = 0; i < count && printed < MAX_CYCLE_FUNCTIONS; i++) {
		if (functions[i].count < CYCLE_REPEATS || !functions[i].entry.module)
			continue;
		buffer_append(place, bytes_of_string(printed++ ? SITE_CYCLE : ""));
		frame_print(functions[i].entry, place);
	}
	return printed > 0;
}

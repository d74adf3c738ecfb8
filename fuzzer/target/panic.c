#include "target/panic.h"

#include <pthread.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"
#include "base/hash_map.h"
#include "target/runtimes.h"

/* Parts of a type's name, or of the message where there is no type. */
static const char *const defects[] = {
	"IndexError",
	"KeyError",
	"TypeError",
	"AttributeError",
	"ZeroDivisionError",
	"AssertionError",
	"UnboundLocalError",
	"SystemError",
	"StopIteration",
	"NullPointerException",
	"IndexOutOfBoundsException",
	"ClassCastException",
	"ArithmeticException",
	"NegativeArraySizeException",
	"Assert_failure",
	"Match_failure",
	"Division_by_zero",
	"runtime error: ",
	"index out of bounds",
	"out of range for",
	"attempt to ",
	"assertion ",
	"unreachable code",
	"on a `None` value",
	"not a char boundary",
};
static const char *const overflows[] = {
	"RecursionError", "StackOverflowError", "SystemStackError",
	"Stack_overflow", "stack overflow",     "Maximum call stack size",
};
static const char *const unknown_names[] = { "NameError", "ReferenceError", "NoMethodError" };

enum {
	CYCLE_REPEATS = 3,
	MAX_CYCLE_FUNCTIONS = 6,
};

static pcre2_code *patterns[RUNTIME_COUNT];
static pcre2_code *frame_patterns[RUNTIME_COUNT];

static pcre2_code *compile(const char *text)
{
	int error;
	PCRE2_SIZE offset;
	pcre2_code *pattern =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
	                      PCRE2_MULTILINE | PCRE2_DUPNAMES, &error, &offset, NULL);
	pcre2_jit_compile(pattern, PCRE2_JIT_COMPLETE);
	return pattern;
}

static void compile_patterns(void)
{
	for (size_t i = 0; i < RUNTIME_COUNT; i++) {
		patterns[i] = compile(runtimes[i].report);
		frame_patterns[i] = runtimes[i].frame ? compile(runtimes[i].frame) : NULL;
	}
}

/* Several groups may have the name. */
static struct bytes group(const pcre2_code *pattern, pcre2_match_data *match, struct bytes text,
                          const char *name)
{
	PCRE2_SPTR first, last;
	int step = pcre2_substring_nametable_scan(pattern, (PCRE2_SPTR)name, &first, &last);
	for (PCRE2_SPTR entry = step > 0 ? first : NULL; entry && entry <= last; entry += step) {
		size_t number = (size_t)entry[0] << 8 | entry[1];
		const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match) + 2 * number;
		if (bounds[0] != PCRE2_UNSET)
			return bytes_slice(text, bounds[0], bounds[1]);
	}
	return (struct bytes){ 0 };
}

static bool holds_any(struct bytes text, const char *const *phrases, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (bytes_contain(text, bytes_of_string(phrases[i])))
			return true;
	return false;
}

static bool parse(size_t index, struct bytes text, struct panic *panic)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, compile_patterns);
	const pcre2_code *pattern = patterns[index];
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern, NULL);
	bool found = pcre2_match(pattern, text.data, text.size, 0, 0, match, NULL) > 0;
	if (found)
		*panic = (struct panic){ .noun = runtimes[index].noun,
			                 .type = group(pattern, match, text, "type"),
			                 .message = group(pattern, match, text, "message"),
			                 .place = group(pattern, match, text, "place"),
			                 .caller = group(pattern, match, text, "caller"),
			                 .report = text,
			                 .runtime = index };
	pcre2_match_data_free(match);
	return found;
}

static void classify(struct panic *panic)
{
	struct bytes name = panic->type.size ? panic->type : panic->message;
	panic->is_overflow = holds_any(name, overflows, COUNT_OF(overflows)) ||
	                     (bytes_equal(name, bytes_of_string("RangeError")) &&
	                      holds_any(panic->message, overflows, COUNT_OF(overflows)));
	panic->is_unknown_name = holds_any(panic->type, unknown_names, COUNT_OF(unknown_names));
	panic->is_defect = panic->is_overflow || panic->is_unknown_name ||
	                   holds_any(name, defects, COUNT_OF(defects));
	if (panic->is_overflow)
		panic->place.size = panic->caller.size = 0;
}

bool panic_find(const struct observation *observation, struct bytes input, struct panic *panic)
{
	struct bytes text = observation->err;
	if (text.size < 2 || observation->end > RUN_SIGNALED)
		return false;
	bool is_one_line = !memchr(text.data, '\n', text.size - 1);
	bool has_succeeded = observation->end == RUN_EXITED && observation->code == 0;
	bool has_died = observation->end == RUN_SIGNALED && !observation->is_reported;
	for (size_t i = 0; i < RUNTIME_COUNT; i++) {
		const struct runtime *runtime = &runtimes[i];
		if ((is_one_line && !runtime->takes_one_line) ||
		    (has_succeeded && !runtime->may_exit_with_0) ||
		    (has_died && !runtime->may_abort))
			continue;
		struct bytes mark = bytes_of_string(runtime->mark);
		if (bytes_contain(text, mark) && !bytes_contain(input, mark) &&
		    parse(i, text, panic)) {
			classify(panic);
			return true;
		}
	}
	return false;
}

void panic_print_cycle(const struct panic *panic, struct buffer *place)
{
	const pcre2_code *pattern = frame_patterns[panic->runtime];
	if (!pattern)
		return;
	struct bytes text = panic->report;
	struct hash_map counts = { 0 };
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern, NULL);
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);
	for (size_t at = 0, printed = 0;
	     printed < MAX_CYCLE_FUNCTIONS &&
	     pcre2_match(pattern, text.data, text.size, at, 0, match, NULL) > 0;
	     at = bounds[1]) {
		struct bytes function = bytes_slice(text, bounds[2], bounds[3]);
		if (++*hash_map_at(&counts, bytes_hash(function, 0)) != CYCLE_REPEATS)
			continue;
		buffer_append(place, bytes_of_string(printed++ ? SITE_CYCLE : ""));
		buffer_append(place, function);
	}
	pcre2_match_data_free(match);
	hash_map_finish(&counts);
}

uint64_t panic_kind(const struct panic *panic)
{
	return panic->type.size ? bytes_hash(panic->type, 0)
	                        : bytes_hash(panic->place, bytes_hash(panic->caller, 0));
}

#include "campaign/panic.h"

#include <pthread.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"

/* Each pattern is tried only if its mark is there, since every rejected run comes this way. */
static const struct runtime {
	const char *mark;
	bool takes_one_line;
	bool may_exit_with_0; /* as when only one thread dies */
	const char *noun;
	const char *pattern;
} runtimes[] = {
	/* Rust, since 1.73 and before */
	{ " panicked at ", false, true, "panic",
	  "^thread '.*' (?:\\(\\d+\\) )?panicked at (?<place>\\S+):\\n(?<message>.*)" },
	{ " panicked at '", false, true, "panic",
	  "^thread '.*' panicked at '(?<message>.*)', (?<place>\\S+)$" },
	/* Go */
	{ "\ngoroutine ", false, false, "panic",
	  "^(?:panic|fatal error): (?<message>.*)\\n(?s:.*?)^goroutine \\d+ .*\\n"
	  "(?:(?:runtime[./]|panic\\().*\\n\\t.*\\n)*(?:.*\\n\\t(?<place>\\S+))?" },
	/* Python, whose last report is the one that ended it */
	{ "  File \"", false, false, "uncaught",
	  "\\A(?s:.*)^  File (?<place>\".*\", line \\d+).*\\n(?: .*\\n)*"
	  "(?<type>[\\w.]+)(?:: (?<message>.*))?$" },
	/* The JVM */
	{ "Exception in thread \"", false, true, "uncaught",
	  "^Exception in thread \".*?\" (?<type>[\\w.$]+)(?:: (?<message>.*))?\\n(?:[^\\t].*\\n)*"
	  "(?:\\tat (?:java|jdk|sun)\\..*\\n)*(?:\\tat (?<place>.*))?" },
	/* Node */
	{ "\nNode.js v", false, false, "uncaught",
	  "^(?<type>[\\w.]+)(?: \\[\\w+\\])?: (?<message>.*)\\n(?:(?!    at ).*\\n)*?"
	  "(?:    at .*(?:node:|<anonymous>\\)).*\\n)*(?:    at (?<place>.*)|$)" },
	/* Ruby */
	{ ":in ", true, false, "uncaught",
	  "^(?<place>\\S+:\\d+):in [`'].*?': (?<message>.*) \\((?<type>[A-Z][\\w:]*)\\)$" },
	/* OCaml */
	{ "Fatal error: exception ", true, false, "uncaught",
	  "^Fatal error: exception (?<type>[\\w.]+)(?<message>.*)" },
	/* C++, with GNU's library and with LLVM's */
	{ "terminate called after ", true, false, "uncaught",
	  "^terminate called after throwing an instance of '(?<type>.*)'(?:\\n  what\\(\\):  "
	  "(?<message>.*))?" },
	{ "uncaught exception of type ", true, false, "uncaught",
	  "terminating .* uncaught exception of type (?<type>\\S+?)(?:: (?<message>.*))?$" },
};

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

static pcre2_code *patterns[COUNT_OF(runtimes)];

static void compile_patterns(void)
{
	int error;
	PCRE2_SIZE offset;
	for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
		patterns[i] = pcre2_compile((PCRE2_SPTR)runtimes[i].pattern, PCRE2_ZERO_TERMINATED,
		                            PCRE2_MULTILINE, &error, &offset, NULL);
		pcre2_jit_compile(patterns[i], PCRE2_JIT_COMPLETE);
	}
}

static struct bytes group(const pcre2_code *pattern, pcre2_match_data *match, struct bytes text,
                          const char *name)
{
	int number = pcre2_substring_number_from_name(pattern, (PCRE2_SPTR)name);
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match) + 2 * (number > 0 ? number : 0);
	return number > 0 && bounds[0] != PCRE2_UNSET ? bytes_slice(text, bounds[0], bounds[1])
	                                              : (struct bytes){ 0 };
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
			                 .place = group(pattern, match, text, "place") };
	pcre2_match_data_free(match);
	return found;
}

static void classify(struct panic *panic)
{
	struct bytes name = panic->type.size ? panic->type : panic->message;
	bool is_overflow = holds_any(name, overflows, COUNT_OF(overflows)) ||
	                   (bytes_equal(name, bytes_of_string("RangeError")) &&
	                    holds_any(panic->message, overflows, COUNT_OF(overflows)));
	panic->is_unknown_name = holds_any(panic->type, unknown_names, COUNT_OF(unknown_names));
	panic->is_defect = is_overflow || panic->is_unknown_name ||
	                   holds_any(name, defects, COUNT_OF(defects));
	if (is_overflow)
		panic->place.size = 0;
	if (is_overflow && panic->type.size)
		panic->message.size = 0;
}

bool panic_find(const struct observation *observation, struct bytes input, struct panic *panic)
{
	struct bytes text = observation->err;
	if (text.size < 2 || observation->end > RUN_SIGNALED)
		return false;
	bool is_one_line = !memchr(text.data, '\n', text.size - 1);
	bool has_succeeded = observation->end == RUN_EXITED && observation->code == 0;
	for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
		const struct runtime *runtime = &runtimes[i];
		if ((is_one_line && !runtime->takes_one_line) ||
		    (has_succeeded && !runtime->may_exit_with_0))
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

uint64_t panic_kind(const struct panic *panic)
{
	return bytes_hash(panic->type.size ? panic->type : panic->place, 0);
}

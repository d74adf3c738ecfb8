/* The subjects as programs. Their languages are tested with their adapters, in ../adapters. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "tests/support/sandbox.h"

static int run(const char *subject, const char *redirection, const char *path)
{
	char *command = alloc_format("exec '%s/%s' %s'%s' 2>/dev/null", build_path("subjects"),
	                             subject, redirection, path);
	int status = system(command);
	free(command);
	cr_assert(WIFEXITED(status), "%s did not exit", subject);
	return WEXITSTATUS(status);
}

Test(subjects, read_standard_input_or_a_file)
{
	static const struct {
		const char *subject, *input;
		int status;
	} cases[] = {
		{ "hello", "HELLO", 0 },
		{ "hello", "HELx", 255 },
		{ "hello", "HELxO", 1 },
		{ "hello", "Hx", 1 },
		{ "jpeg", "x", 255 },
		{ "jpeg", "\xff\xd9", 1 },
		{ "jpeg", "\xff\xd8\xff\xd9", 1 },
		{ "json", "[1]", 0 },
		{ "json", "[1] x", 1 },
		{ "csv", "a,b", 0 },
		{ "csv", "\"", 1 },
		{ "ini", "a=1", 0 },
		{ "ini", "a", 1 },
		{ "tinyc", "while (1);", 0 },
		{ "tinyc", "", 255 },
		{ "mujs", "while (true) {}", 0 },
		{ "mujs", "throw 1", 0 },
		{ "mujs", "throw", 1 },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *path = sandbox_write("input", bytes_of_string(cases[i].input));
		cr_expect_eq(run(cases[i].subject, "", path), cases[i].status, "case %zu", i);
		cr_expect_eq(run(cases[i].subject, "<", path), cases[i].status, "case %zu", i);
	}
}

Test(subjects, refuse_missing_and_endless_files)
{
	cr_expect_eq(run("hello", "", sandbox_path("missing")), 2);
	cr_expect_eq(run("hello", "", "/dev/zero"), 2);
}

Test(subjects, survive_deep_nesting)
{
	static const char *const subjects[] = { "json", "mujs", "tinyc" };
	static uint8_t text[200000];
	for (const char *opener = "([{!"; *opener; opener++) {
		memset(text, *opener, sizeof text);
		const char *path = sandbox_write("input", (struct bytes){ text, sizeof text });
		for (size_t i = 0; i < COUNT_OF(subjects); i++)
			cr_expect_eq(run(subjects[i], "", path), 1, "%s on %c", subjects[i],
			             *opener);
	}
}

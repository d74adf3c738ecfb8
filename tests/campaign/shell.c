#include "tests/campaign/shell.h"

#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash_map.h"

/* await runs a condition until it holds, for a minute at most. */
static const char prelude[] =
	"PATH=$BFUZZ_BUILD_DIR:$BFUZZ_BUILD_DIR/subjects:$BFUZZ_BUILD_DIR/tests/campaign:$PATH\n"
	"PATH=$BFUZZ_BUILD_DIR/tests/crashes:$PATH\n"
	"exec </dev/null >.out 2>.err\n"
	"trap 'for job in $(jobs -p); do kill -KILL $job; done' EXIT\n"
	"await() { for _ in {1..3000}; do eval \"$1\" && return; sleep 0.02; done; return 1; }\n";

static struct shell_result run_script(const char *options, const char *format, va_list args)
{
	char *body;
	cr_assert_geq(vasprintf(&body, format, args), 0);
	char *script = alloc_format("%s%s%s", prelude, options, body);
	const char *folder = sandbox_path("");
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (chdir(folder) == 0)
			execlp("bash", "bash", "-c", script, NULL);
		_exit(127);
	}
	int status;
	cr_assert(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status), "%s",
	          body);
	free(script);
	free(body);
	return (struct shell_result){ WEXITSTATUS(status), read_text(".out"), read_text(".err") };
}

struct shell_result shell(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct shell_result result = run_script("", format, args);
	va_end(args);
	return result;
}

const char *must(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct shell_result result =
		run_script("set -e; trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR\n", format, args);
	va_end(args);
	size_t size = strlen(result.err);
	cr_assert_eq(result.status, 0, "status %d from: %s\n%.2000s\n%s", result.status, format,
	             result.out, result.err + size - size_min(size, 3000));
	return result.out;
}

void expect_refusal(const char *script, int status, const char *phrase)
{
	struct shell_result result = shell("%s", script);
	cr_expect_eq(result.status, status, "status %d from: %s\n%s", result.status, script,
	             result.err);
	expect_phrase(result.err, phrase);
}

void need_program(const char *name)
{
	if (shell("type -P %s", name).status != 0)
		cr_skip_test("needs %s", name);
}

const char *read_text(const char *path)
{
	return (const char *)sandbox_read(sandbox_path(path)).data;
}

uint64_t stat_of(const char *instance, const char *key)
{
	const char *value = must("sed -n 's/^%s *: //p' %s/fuzzer_stats", key, instance);
	cr_assert(*value, "no %s in fuzzer_stats", key);
	return strtoull(value, NULL, 10);
}

/* Jansson gives UTF-8, in which each character stands for one byte. */
static void decode_latin1(const json_t *string, struct buffer *bytes)
{
	const uint8_t *text = (const uint8_t *)json_string_value(string);
	bytes->size = 0;
	for (size_t i = 0; i < json_string_length(string); i++) {
		uint8_t byte = text[i];
		if (byte > 0xc3)
			cr_assert_fail("a character is past U+00FF");
		if (byte >= 0x80)
			byte = (uint8_t)(byte << 6 | (text[++i] & 0x3f));
		buffer_append_byte(bytes, byte);
	}
}

struct bytes_list valid_inputs_of(const char *instance)
{
	char *path = alloc_format("%s/valid.jsonl", instance);
	struct bytes_list inputs = { 0 };
	struct hash_map seen = { 0 };
	struct buffer input = { 0 };
	for (const char *line = read_text(path), *end; *line; line = end + 1) {
		end = line + strcspn(line, "\n");
		json_t *record = json_loadb(line, (size_t)(end - line), JSON_ALLOW_NUL, NULL);
		const json_t *text = json_object_get(record, "input");
		if (!*end || !json_is_string(text) ||
		    !json_is_real(json_object_get(record, "seconds")) ||
		    !json_is_integer(json_object_get(record, "execs")))
			cr_assert_fail("a bad line in %s: %.200s", path, line);
		decode_latin1(text, &input);
		if (!hash_map_add(&seen, bytes_hash(buffer_view(&input), 1)))
			cr_assert_fail("a repeat in %s: %.200s", path, line);
		bytes_list_add(&inputs, buffer_view(&input));
		json_decref(record);
	}
	buffer_finish(&input);
	hash_map_finish(&seen);
	free(path);
	return inputs;
}

struct bytes_list numbered_files_in(const char *folder)
{
	char *pattern = alloc_format("%s/*", sandbox_path(folder));
	struct bytes_list files = { 0 };
	glob_t found = { 0 };
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char id[32];
		snprintf(id, sizeof id, "/id:%06zu,", i);
		if (!strstr(found.gl_pathv[i], id))
			cr_assert_fail("%s is out of sequence", found.gl_pathv[i]);
		bytes_list_add(&files, sandbox_read(found.gl_pathv[i]));
	}
	globfree(&found);
	free(pattern);
	return files;
}

bool list_has(const struct bytes_list *list, const char *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (bytes_equal(list->items[i], bytes_of_string(item)))
			return true;
	return false;
}

void expect_accepted(const struct bytes_list *inputs, size_t most, const char *command)
{
	size_t count = size_min(inputs->count, most);
	cr_assert_gt(count, 0, "there is no input to try");
	must("rm -rf sample; mkdir sample");
	for (size_t i = 0; i < count; i++) {
		char name[32];
		snprintf(name, sizeof name, "sample/%zu", i);
		sandbox_write(name, inputs->items[i * inputs->count / count]);
	}
	must("for input in sample/*; do %s <$input >.ignored || { od -c $input; exit 1; }; done",
	     command);
}

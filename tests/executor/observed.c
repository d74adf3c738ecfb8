#include "tests/executor/observed.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

enum {
	TIMEOUT_MS = 10000
};

/* Those about confinement and sanitizers depend on the machine. */
static void keep_notice_of_observing(void *buffer, const char *line)
{
	if (strstr(line, "observed") || strstr(line, "without blocks") || strstr(line, "stepping"))
		keep_notice(buffer, line);
}

struct executor *observed_open(struct observed *observed, struct executor_options options)
{
	options.coverage = observed->coverage;
	options.timeout_ms = TIMEOUT_MS;
	options.notice = keep_notice_of_observing;
	options.notice_context = &observed->notices;
	struct executor *executor = open_executor(options);
	struct error err;
	cr_assert(executor_observe(executor, &err), "%s", err.message);
	return executor;
}

void observed_init(struct observed *observed, struct executor_options options, const char *name)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("only x86-64 is observed");
	*observed = (struct observed){ .coverage = NULL };
	if (name)
		bytes_list_add(&observed->names, bytes_of_string(name));
	observed->coverage = coverage_create(&observed->names);
	observed->executor = observed_open(observed, options);
	observed->watcher = executor_watcher(observed->executor);
}

void observed_finish(struct observed *observed)
{
	executor_destroy(observed->executor);
	coverage_destroy(observed->coverage);
	bytes_list_finish(&observed->names);
	buffer_finish(&observed->notices);
}

size_t inputs_of(const char *const *texts, struct bytes *inputs)
{
	size_t count = 0;
	for (; texts[count]; count++) {
		cr_assert_lt(count, MAX_TEXTS);
		inputs[count] = bytes_of_string(texts[count]);
	}
	return count;
}

static void expect_as_fresh(struct executor *executor, struct bytes input,
                            const struct observation *seen)
{
	struct observation fresh;
	struct error err;
	cr_assert(executor_run_fresh(executor, input, TIMEOUT_MS, &fresh, NULL, &err));
	cr_assert(seen->end == fresh.end && seen->code == fresh.code &&
	                  (fresh.end != RUN_EXITED || (bytes_equal(seen->out, fresh.out) &&
	                                               bytes_equal(seen->err, fresh.err))),
	          "%s on \"%s\": end %d, code %d, \"%.*s\"; not %d, %d, \"%.*s\"",
	          executor_kind_name(executor_status(executor)->kind), input.data, seen->end,
	          seen->code, (int)seen->out.size, seen->out.data, fresh.end, fresh.code,
	          (int)fresh.out.size, fresh.out.data);
}

void explore_exactly(struct executor *executor, const char *const *texts)
{
	struct bytes inputs[MAX_TEXTS];
	struct observation seen[MAX_TEXTS];
	struct error err;
	size_t count = inputs_of(texts, inputs);
	hit_log_clear(watcher_hits(executor_watcher(executor)));
	cr_assert(executor_explore(executor, inputs, count, RUN_PLAIN, seen, &err), "%s",
	          err.message);
	for (size_t i = 0; i < count; i++)
		expect_as_fresh(executor, inputs[i], &seen[i]);
}

static bool find_block(struct coverage *coverage, const char *path, const char *function,
                       uint32_t *block)
{
	struct stat info;
	struct error err;
	cr_assert_eq(stat(path, &info), 0);
	struct shim_file_id id = { (uint64_t)major(info.st_dev) << 32 | minor(info.st_dev),
		                   info.st_ino };
	const struct code_module *module = coverage_module(coverage, path, id, &err);
	for (size_t i = 0; module && i < module->file.function_count; i++) {
		const struct code_function *candidate = &module->file.functions[i];
		if (candidate->name && strcmp(candidate->name, function) == 0) {
			*block = module->first_block +
			         (uint32_t)blocks_before(&module->blocks, candidate->offset);
			return true;
		}
	}
	return false;
}

uint32_t observed_block(struct observed *observed, const char *function)
{
	const struct bytes_list *files = executor_target_files(observed->executor);
	uint32_t block = 0;
	size_t i = 0;
	while (i < files->count &&
	       !find_block(observed->coverage, (const char *)files->items[i].data, function,
	                   &block))
		i++;
	cr_assert_lt(i, files->count, "%s is not observed", function);
	return block;
}

unsigned inputs_that_hit(struct watcher *watcher, uint32_t block)
{
	const struct hit_log *log = watcher_hits(watcher);
	unsigned inputs = 0;
	for (const struct hits *hits = log->items; hits < log->items + log->count; hits++) {
		for (size_t i = hits->start; i < hits->start + hits->count; i++) {
			cr_assert(log->blocks[i] != block || !(inputs >> hits->input & 1));
			inputs |= (unsigned)(log->blocks[i] == block) << hits->input;
		}
	}
	return inputs;
}

struct trace trace_exactly(struct observed *observed, const char *text)
{
	struct bytes input = bytes_of_string(text);
	struct observation seen;
	struct trace trace;
	struct error err;
	cr_assert(watcher_trace(observed->watcher, &input, 1, &seen, &trace, &err), "%s",
	          err.message);
	expect_as_fresh(observed->executor, input, &seen);
	return trace;
}

bool trace_has_strings(struct trace trace, struct bytes left, struct bytes right)
{
	for (const struct comparison *at = trace.comparisons; at < trace.comparisons + trace.count;
	     at++)
		if (at->kind == COMPARISON_STRINGS &&
		    bytes_equal(operand_text_view(&at->texts[0]), left) &&
		    bytes_equal(operand_text_view(&at->texts[1]), right))
			return true;
	return false;
}

void expect_notice(struct observed *observed, const char *text)
{
	const char *said = buffer_string(&observed->notices);
	cr_assert(text ? strstr(said, text) && strchr(said, '\n')[1] == '\0' : !said[0],
	          "expected \"%s\", not \"%s\"", text ? text : "", said);
}

size_t blocks_before(const struct blocks *blocks, uint32_t offset)
{
	size_t low = 0, high = blocks->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (blocks->offsets[middle] < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

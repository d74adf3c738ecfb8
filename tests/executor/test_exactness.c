/* Targets on which the fastest executor must give exactly what a plain run does. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/server.h"
#include "tests/executor/rig.h"

static void expect_exact_reading(const char *program, const char *const *ways)
{
	for (; *ways; ways++) {
		expect_exact((struct expectation){ .options.argv = COMMAND(program, *ways) });
		expect_exact((struct expectation){ .options.argv = COMMAND(program, *ways, "@@") });
	}
}

Test(exactness, reading_by_system_calls)
{
	expect_exact_reading(hazard("reader"),
	                     LIST("read", "readv", "pread", "syscall", "instruction"));
}

Test(exactness, a_mapping_that_is_faulted_in_ahead_is_new_and_goes_when_it_should)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("filled_mapping")),
	                                   .inputs = LIST("s", "u", "m"),
	                                   .deferred_inputs = LIST("c") });
}

Test(exactness, reading_by_stdio)
{
	expect_exact_reading(hazard("reader"), LIST("fread", "getc", "getline", "scanf"));
}

Test(exactness, reading_by_size_mapping_and_other_descriptors)
{
	expect_exact_reading(hazard("reader"),
	                     LIST("fstat", "statx", "ioctl", "mmap", "seek", "dup", "reopen"));
}

Test(exactness, reading_by_fortified_and_64_bit_calls)
{
	expect_exact_reading(hazard("reader_fortified"), LIST("fstat", "fread", "mmap"));
}

Test(exactness, static_and_musl_programs, .disabled = !HAS_SNAPSHOTS)
{
	for (const char *const *name = LIST("reader_static", "reader_static_pie", "reader_musl",
	                                    "reader_musl_static");
	     *name; name++)
		expect_exact((struct expectation){
			.options.argv = COMMAND(hazard(*name), "getline", "@@") });
	expect_exact((struct expectation){
		.options.argv = COMMAND("env", hazard("reader_static"), "mmap") });
}

Test(exactness, a_loaded_program_knows_itself, .disabled = !HAS_SNAPSHOTS)
{
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("own_file")), .kind = EXECUTOR_PERSISTENT });
	struct observation fast = run_text(executor, "()"), fresh;
	struct error err;
	cr_assert(executor_run_fresh(executor, bytes_of_string("()"), 5000, &fresh, NULL, &err));
	cr_expect(fast.code == 0 && bytes_equal(fast.out, fresh.out));
	cr_expect_eq(executor_status(executor)->deferred_runs, 0);
	executor_destroy(executor);
}

Test(exactness, reading_by_cxx_streams)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("stream_reader")) });
	expect_exact(
		(struct expectation){ .options.argv = COMMAND(hazard("stream_reader"), "@@") });
}

Test(exactness, input_as_an_arguments_text)
{
	struct executor_options options = {
		.argv = COMMAND(hazard("text_argument"), "--text=@@", "last"),
		.input_as_text = true,
	};
	expect_exact((struct expectation){ .options = options, .inputs = LIST("@@", "a b") });

	static uint8_t too_long[200000];
	memset(too_long, 'a', sizeof too_long);
	struct bytes inputs[] = { { (const uint8_t *)"(\0)", 3 },
		                  { too_long, sizeof too_long },
		                  bytes_of_string("()") };
	FOR_EACH_KIND (kind) {
		struct observation seen[3];
		struct error err;
		options.kind = kind;
		struct executor *executor = open_executor(options);
		cr_assert(executor_run(executor, inputs, 3, RUN_PLAIN, seen, &err));
		cr_assert(seen[0].end == RUN_SKIPPED && seen[1].end == RUN_SKIPPED);
		cr_assert(seen[2].end == RUN_EXITED && seen[2].code == 0);
		executor_destroy(executor);
	}
}

Test(exactness, each_way_of_ending)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("ending")),
		.options.signals_only = true,
		.inputs = LIST("e(", "_(", "q)", "r", "x"),
		.deferred_inputs = LIST("a", "f", "t", "o", "d", "h", "p", "l"),
	});
}

Test(exactness, destructors_always_run)
{
	for (const char *const *name = LIST("destructor", "destructor_static_pie"); *name; name++)
		expect_exact((struct expectation){
			.options.argv = COMMAND(hazard(*name)),
			.deferred_inputs = LIST("a"),
		});
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("own_finalize")) });
}

Test(exactness, other_files_and_early_constructors)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("other_files")),
		.inputs = LIST("l", "o", "d", "u", "n"),
	});
}

Test(exactness, files_opened_before_the_input_are_the_targets_unless_private)
{
	if (!HAS_SNAPSHOTS)
		cr_skip_test("the target is not watched as it starts");
	const char *module = sandbox_write("module", bytes_of_string(":\n"));
	const char *secret = sandbox_write("secret", bytes_of_string(":\n"));
	cr_assert(chmod(module, 0644) == 0 && chmod(secret, 0600) == 0);
	char *script = alloc_format(". %s; . %s; read line", module, secret);
	struct executor *executor = open_executor(
		(struct executor_options){ .argv = COMMAND("/bin/sh", "-c", script) });
	const struct bytes_list *files = executor_target_files(executor);
	size_t modules = 0;
	for (size_t i = 0; i < files->count; i++) {
		modules += bytes_contain(files->items[i], bytes_of_string("/module"));
		cr_expect_not(bytes_contain(files->items[i], bytes_of_string("/secret")));
	}
	cr_expect_eq(modules, 1);
	executor_destroy(executor);
	free(script);
}

Test(exactness, closing_every_descriptor)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("closes_descriptors")) });
}

Test(exactness, signal_state_is_the_targets_own)
{
	signal(SIGPIPE, SIG_IGN);
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("signal_state")) });
}

Test(exactness, nothing_is_left_for_the_next_run)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("leftovers")),
		.inputs = LIST("a", "b", "c"),
		.deferred_inputs = LIST("k"),
	});
}

Test(exactness, a_page_is_restored_after_lying_idle)
{
	struct executor *executor =
		open_executor((struct executor_options){ .argv = COMMAND(hazard("leftovers")) });
	for (int round = 0; round < 3; round++) {
		expect_status(executor, "z", 0);
		expect_status(executor, "z", 0);
		for (int i = 0; i < 600; i++)
			expect_status(executor, "()", 0);
	}
	cr_assert_eq(executor_status(executor)->kind, FASTEST);
	executor_destroy(executor);
}

Test(exactness, changes_to_the_memory_map)
{
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("memory_map")),
		.inputs = LIST("b", "r", "u", "t", "c", "f", "z"),
		.deferred_inputs = LIST("p", "U", "P", "N", "R"),
	});
}

/* Addresses are random, so an access counts only if it faults in every fresh process. */
static bool always_faults(struct executor *spawn, const char *input, int runs)
{
	while (runs-- > 0)
		if (run_text(spawn, input).end != RUN_SIGNALED)
			return false;
	return true;
}

Test(exactness, a_stray_access_that_faults_in_a_fresh_process_faults_in_the_others)
{
	size_t faults = 0;
	for (int start = 0; start < 4; start++) {
		char *const *argv = COMMAND(hazard("strays"), alloc_format("%d", start));
		struct executor *executors[EXECUTOR_SPAWN + 1];
		FOR_EACH_KIND (kind)
			executors[kind] = open_executor(
				(struct executor_options){ .argv = argv, .kind = kind });
		for (int seed = 0; seed < 120; seed++) {
			char *input = alloc_format("%d", 1000 * (start + 1) + seed);
			bool has_faulted = always_faults(executors[EXECUTOR_SPAWN], input, 1);
			faults += has_faulted;
			for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++)
				cr_expect(run_text(executors[kind], input).end == RUN_SIGNALED ||
				                  !has_faulted ||
				                  !always_faults(executors[EXECUTOR_SPAWN], input,
				                                 40),
				          "%s misses the fault of `strays %d` on %s",
				          executor_kind_name(kind), start, input);
			free(input);
		}
		FOR_EACH_KIND (kind)
			executor_destroy(executors[kind]);
	}
	cr_expect_gt(faults, 50);
}

Test(exactness, a_read_past_the_end_of_a_movable_static_program_faults, .disabled = !HAS_SNAPSHOTS)
{
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND(hazard("mapped_file_static_pie")), .kind = EXECUTOR_PERSISTENT });
	expect_status(executor, "a", 0);
	expect_status(executor, "a", 0);
	cr_expect_eq(run_text(executor, "e").end, RUN_SIGNALED);
	executor_destroy(executor);
}

Test(exactness, a_timer_set_before_reading_still_fires)
{
	expect_exact((struct expectation){
		.options = { .argv = COMMAND(hazard("shared_state"), "timer"), .timeout_ms = 400 },
		.slow_inputs = LIST("l"),
	});
}

Test(exactness, a_size_seen_early_is_the_true_one)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("early_size"), "rely") });
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("early_size")) });
}

Test(exactness, spoiling_the_input_file)
{
	expect_exact((struct expectation){
		.options = { .argv = COMMAND(hazard("spoils_input"), "@@"), .extension = "c" },
		.inputs = LIST("u"),
		.deferred_inputs = LIST("r", "s", "a"),
	});
}

Test(exactness, long_output)
{
	expect_exact((struct expectation){ .options.argv = COMMAND(hazard("unruly")),
	                                   .inputs = LIST("m") });
}

Test(exactness, wrappers_that_exec)
{
	char *text = alloc_format("#!/bin/sh\nway=$(echo getc)\nexec '%s' $way \"$@\"\n",
	                          hazard("reader"));
	const char *script = sandbox_write_script("a wrapper:1", text);
	free(text);
	expect_exact((struct expectation){ .options.argv = COMMAND(script) });
	expect_exact((struct expectation){ .options.argv = COMMAND(script, "@@") });
	expect_exact((struct expectation){
		.options.argv = COMMAND("env", "-i", hazard("reader"), "read") });
}

Test(exactness, the_largest_inputs_fill_several_rounds_of_a_batch)
{
	uint8_t *text = alloc_zeroed(RUN_MAX_INPUT_BYTES + 1, 1);
	struct bytes inputs[6];
	for (size_t i = 0; i < COUNT_OF(inputs); i++)
		inputs[i] = (struct bytes){ text, RUN_MAX_INPUT_BYTES + 1 - i };
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_executor(
			(struct executor_options){ .argv = COMMAND("wc", "-c"), .kind = kind });
		struct observation seen[COUNT_OF(inputs)];
		struct error err;
		cr_assert(executor_run(executor, inputs, COUNT_OF(inputs), RUN_PLAIN, seen, &err));
		cr_assert_eq(seen[0].end, RUN_SKIPPED);
		for (size_t i = 1; i < COUNT_OF(inputs); i++) {
			char count[16];
			snprintf(count, sizeof count, "%zu\n", inputs[i].size);
			cr_assert(bytes_equal(seen[i].out, bytes_of_string(count)));
		}
		executor_destroy(executor);
	}
	free(text);
}

Test(exactness, trickling_shows_how_far_the_target_read)
{
	struct bytes inputs[] = { bytes_of_string("ab;cdef"), bytes_of_string("abc"), { 0 } };
	FOR_EACH_KIND (kind) {
		struct executor *executor = open_executor((struct executor_options){
			.argv = COMMAND(hazard("reader"), "getc"), .kind = kind });
		struct observation seen[3];
		struct error err;
		cr_assert(executor_run(executor, inputs, 3, RUN_TRICKLE, seen, &err));
		/* This target closes its stream, so only a shim can tell that it stopped early. */
		if (kind != EXECUTOR_SPAWN && HAS_SNAPSHOTS) {
			cr_assert_eq(seen[0].read_extent, 3);
			cr_assert_eq(seen[1].read_extent, 4);
			cr_assert_eq(seen[2].read_extent, 1);
		}
		cr_assert(bytes_equal(seen[1].out, bytes_of_string("good, 3 bytes\n")));
		cr_assert_eq(run_text(executor, "a").read_extent, READ_EXTENT_UNKNOWN);
		executor_destroy(executor);
	}
}

Test(exactness, a_trickle_serves_padding_whole)
{
	char padded[2][300];
	snprintf(padded[0], sizeof padded[0], "%-250s", "ab;");
	snprintf(padded[1], sizeof padded[1], "%-250s", "abc");
	struct bytes inputs[] = { bytes_of_string(padded[0]), bytes_of_string(padded[1]) };
	cr_assert_lt(server_count_trickled(inputs[1]), 70);
	FOR_EACH_KIND (kind) {
		if (kind == EXECUTOR_SPAWN || !HAS_SNAPSHOTS)
			continue;
		struct executor *executor = open_executor((struct executor_options){
			.argv = COMMAND(hazard("reader"), "getc"), .kind = kind });
		struct observation seen[2];
		struct error err;
		cr_assert(executor_run(executor, inputs, 2, RUN_TRICKLE, seen, &err));
		cr_assert_eq(seen[0].read_extent, 3);
		cr_assert_eq(seen[1].read_extent, 251);
		cr_assert(bytes_equal(seen[1].out, bytes_of_string("good, 250 bytes\n")));
		executor_destroy(executor);
	}
}

Test(exactness, stock_programs_stay_in_the_fastest_mode)
{
	const char *const *texts = LIST("[1,{\"a\":null}]", "[1,", "x=1", "select 1;", "<a>b</a>");
	char *const *commands[] = {
		COMMAND("json_verify"),
		COMMAND("sqlite3", "-safe", "-init", "/dev/null", "-batch", ":memory:"),
		COMMAND("dash", "-n"),
		COMMAND("nop"),
	};
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		expect_exact((struct expectation){ .options.argv = commands[i], .inputs = texts });
}

Test(exactness, the_shim_exports_nothing_and_needs_only_libc)
{
	const char *script =
		"nm -D --defined-only \"$0\"; readelf -d \"$0\" | grep NEEDED | grep -v libc.so";
	struct executor *executor = open_executor((struct executor_options){
		.argv = COMMAND("sh", "-c", script, build_path("forkserver/bfuzz-shim.so")),
		.kind = EXECUTOR_SPAWN,
	});
	struct observation seen = run_text(executor, "");
	cr_assert_eq(seen.out.size + seen.err.size, 0, "%.*s", (int)seen.out.size, seen.out.data);
	executor_destroy(executor);
}

/* Which blocks are reported, when, and for which input. */
#include "tests/executor/observed.h"

#define PLUGIN build_path("tests/targets/libplugin.so")

static void open_branches(struct observed *observed, enum executor_kind kind)
{
	observed_init(observed,
	              (struct executor_options){ COMMAND(hazard("branches")), .kind = kind }, NULL);
}

static unsigned hit_by(struct observed *observed, const char *function)
{
	return inputs_that_hit(observed->watcher, observed_block(observed, function));
}

static void run_valid(struct observed *observed, const char *const *texts)
{
	struct bytes inputs[MAX_TEXTS];
	struct observation seen[MAX_TEXTS];
	struct error err;
	hit_log_clear(watcher_hits(observed->watcher));
	cr_assert(
		watcher_run_valid(observed->watcher, inputs, inputs_of(texts, inputs), seen, &err));
}

static void expect_first_hits(struct executor_options options)
{
	struct observed observed;
	observed_init(&observed, options, NULL);
	explore_exactly(observed.executor, LIST("()", "a)", "ab", "b"));
	cr_assert(hit_by(&observed, "letter_a") == 2 && hit_by(&observed, "letter_b") == 4);
	cr_assert_eq(hit_by(&observed, "letter_c"), 0);
	explore_exactly(observed.executor, LIST("()", "a)", "ab", "b"));
	cr_assert_eq(watcher_hits(observed.watcher)->count, 0);

	run_valid(&observed, LIST("b", "abc"));
	cr_assert(hit_by(&observed, "letter_a") == 2 && hit_by(&observed, "letter_b") == 1);
	run_valid(&observed, LIST("b", "abc"));
	cr_assert_eq(watcher_hits(observed.watcher)->count, 0);
	explore_exactly(observed.executor, LIST("c"));
	cr_assert_eq(hit_by(&observed, "letter_c"), 1);
	expect_notice(&observed, NULL);
	observed_finish(&observed);
}

Test(blocks, a_first_hit_is_reported_once_for_any_input_and_once_for_a_valid_one)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		expect_first_hits(
			(struct executor_options){ COMMAND(hazard("branches")), .kind = kind });
		expect_first_hits(
			(struct executor_options){ COMMAND(hazard("branches"), "text", "@@"),
		                                   .input_as_text = true, .kind = kind });
	}
}

Test(blocks, are_seen_under_a_sanitizer)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++)
		expect_first_hits((struct executor_options){ COMMAND(hazard("branches_sanitized")),
		                                             .kind = kind });
}

Test(blocks, a_memory_limit_holds_as_it_would)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		for (uint64_t megabytes = 190; megabytes <= 210; megabytes += 20) {
			struct observed observed;
			observed_init(&observed,
			              (struct executor_options){
					      COMMAND(hazard("branches")), .kind = kind,
					      .confinement.memory_bytes = megabytes << 20 },
			              NULL);
			explore_exactly(observed.executor, LIST("aM"));
			cr_assert_eq(hit_by(&observed, "letter_a"), 1);
			trace_exactly(&observed, "aM");
			expect_status(observed.executor, "M", megabytes < 200 ? 3 : 0);
			observed_finish(&observed);
		}
	}
}

Test(blocks, other_runs_use_up_no_first_hit)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		struct error err;
		open_branches(&observed, kind);
		expect_status(observed.executor, "a", 0);
		cr_assert(executor_sample(observed.executor, bytes_of_string("b!"), &err));
		trace_exactly(&observed, "ab");
		cr_assert_eq(watcher_hits(observed.watcher)->count, 0);
		explore_exactly(observed.executor, LIST("a", "b"));
		cr_assert(hit_by(&observed, "letter_a") == 1 && hit_by(&observed, "letter_b") == 2);
		observed_finish(&observed);
	}
}

Test(blocks, none_is_lost_or_repeated_when_a_run_is_deferred_or_a_process_replaced)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		open_branches(&observed, kind);
		explore_exactly(observed.executor, LIST("a", "b!", "c*", "a"));
		cr_assert(hit_by(&observed, "letter_a") == 1 &&
		          hit_by(&observed, "letter_b") == 2 && hit_by(&observed, "letter_c") == 4);

		pid_t pids[16];
		size_t count = size_min(find_descendants("branches", pids, 16), 16);
		for (size_t i = 0; i < count; i++)
			kill(pids[i], SIGKILL);
		/* The run that finds its server gone is made in a fresh process. */
		explore_exactly(observed.executor, LIST("!", "!"));
		explore_exactly(observed.executor, LIST("abc", "d"));
		cr_assert(!hit_by(&observed, "letter_a") && !hit_by(&observed, "letter_b") &&
		          !hit_by(&observed, "letter_c") && hit_by(&observed, "letter_d") == 2);
		expect_notice(&observed, NULL);
		observed_finish(&observed);
	}
}

Test(blocks, a_trickled_run_has_hits_and_an_extent)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		struct observation seen;
		struct error err;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(hazard("meddler"), "", "bT"),
		                                         .kind = kind },
		              NULL);
		struct bytes input = bytes_of_string("!l");
		cr_assert(executor_explore(observed.executor, &input, 1, RUN_TRICKLE, &seen, &err));
		cr_assert(seen.end == RUN_EXITED && seen.read_extent == 3);
		cr_assert_eq(hit_by(&observed, "latecomer"), 1);
		observed_finish(&observed);
	}
}

static void expect_reach(struct observed *observed, const uint32_t blocks[2],
                         const char *const *texts, const uint64_t expected[MAX_TEXTS])
{
	struct bytes inputs[MAX_TEXTS];
	uint64_t reached[MAX_TEXTS];
	struct error err;
	size_t count = inputs_of(texts, inputs);
	cr_assert(watcher_reach(observed->watcher, inputs, count, blocks, 2, reached, &err));
	for (size_t i = 0; i < count; i++)
		cr_assert_eq(reached[i], expected[i], "on \"%s\"", texts[i]);
}

Test(blocks, reach_answers_for_each_input_and_leaves_no_mark)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		open_branches(&observed, kind);
		explore_exactly(observed.executor, LIST("ab"));
		run_valid(&observed, LIST("a"));
		uint32_t blocks[] = { observed_block(&observed, "letter_a"),
			              observed_block(&observed, "letter_b") };
		expect_reach(&observed, blocks, LIST("a", "aa", "c", "ba", "b!", "a*", "b"),
		             (uint64_t[MAX_TEXTS]){ 1, 1, 0, 3, 2, 1, 2 });
		/* A number that this executor's plan lacks. */
		blocks[0] = PLAN_MAX_BLOCKS - 1;
		expect_reach(&observed, blocks, LIST("a", "b"), (uint64_t[MAX_TEXTS]){ 0, 2 });
		run_valid(&observed, LIST("a", "b"));
		cr_assert(!hit_by(&observed, "letter_a") && hit_by(&observed, "letter_b") == 2);
		observed_finish(&observed);
	}
}

static void expect_plugin(enum executor_kind kind, const char *program, const char *when,
                          const char *name)
{
	struct observed observed;
	observed_init(
		&observed,
		(struct executor_options){ COMMAND(hazard(program), when, PLUGIN), .kind = kind },
		name);
	explore_exactly(observed.executor, LIST("a", "L", "LL", "Lx", "xLL"));
	cr_assert(hit_by(&observed, "plugin_parse") == 2 && hit_by(&observed, "plugin_x") == 8);
	if (strcmp(program, "branches") == 0 && strcmp(when, "late") == 0)
		cr_assert_eq(hit_by(&observed, "plugin_start"), 2);
	explore_exactly(observed.executor, LIST("L", "Lx", "xLL"));
	cr_assert_eq(watcher_hits(observed.watcher)->count, 0);

	const uint32_t blocks[] = { observed_block(&observed, "plugin_parse"),
		                    observed_block(&observed, "plugin_x") };
	expect_reach(&observed, blocks, LIST("L", "a", "xLL", "Lx"),
	             (uint64_t[MAX_TEXTS]){ 1, 0, 3, 3 });
	for (int round = 0; round < 2; round++)
		cr_assert(trace_has_strings(trace_exactly(&observed, "LL"), bytes_of_string("LL"),
		                            bytes_of_string("plugin's word")));
	expect_notice(&observed, NULL);
	observed_finish(&observed);
}

Test(blocks, libraries_count_however_they_are_loaded)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		expect_plugin(kind, "branches_linked", "late", NULL);
		expect_plugin(kind, "branches", "early", NULL);
		expect_plugin(kind, "branches", "late", NULL);
		expect_plugin(kind, "branches", "late", "libplugin");
	}
}

Test(blocks, the_c_library_can_be_named)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(hazard("meddler"), "", ""),
		                                         .kind = kind },
		              "libc.so");
		explore_exactly(observed.executor, LIST("()", "!T", "!s", "!f", "!h", "!b", "!w"));
		cr_assert_gt(watcher_hits(observed.watcher)->count, 3);
		cr_assert_gt(trace_exactly(&observed, "!Tf").count, 0);
		expect_notice(&observed, NULL);
		observed_finish(&observed);
	}
}

Test(blocks, a_name_that_nothing_has_is_told_in_the_end)
{
	struct observed observed;
	struct bytes inputs[RUN_MAX_BATCH] = { 0 };
	struct observation seen[RUN_MAX_BATCH];
	struct error err;
	observed_init(&observed, (struct executor_options){ .argv = COMMAND(hazard("branches")) },
	              "libabsent");
	for (int batch = 0; batch < 100; batch++)
		cr_assert(executor_explore(observed.executor, inputs, RUN_MAX_BATCH, RUN_PLAIN,
		                           seen, &err));
	cr_assert_not(watcher_is_active(observed.watcher));
	expect_notice(&observed, "libabsent");
	observed_finish(&observed);
}

/* Whole campaigns, on Debian's programs and on the subjects. */
#include "base/alloc.h"
#include "campaign/cores.h"
#include "tests/campaign/shell.h"

static void expect_a_thousand_inputs(const char *arguments, const char *plain_command)
{
	struct shell_result result = shell("bfuzz run -o out -s 1 -E 100000 %s", arguments);
	cr_assert_eq(result.status, 0, "%s", result.err);
	expect_phrase(result.err, " runs (");
	expect_phrase(result.out, "bfuzz report out/default");
#ifdef __x86_64__
	expect_phrase(result.err, "executor: persistent (");
	expect_phrase(read_text("out/default/fuzzer_stats"), "target_mode       : persistent\n");
#endif
	struct bytes_list valid = valid_inputs_of("out/default");
	struct bytes_list queue = numbered_files_in("out/default/queue");
	cr_expect_geq(valid.count, 1000);
	cr_expect_eq(stat_of("out/default", "valid_inputs"), valid.count);
	cr_expect_eq(stat_of("out/default", "corpus_count"), queue.count);
	uint64_t execs = stat_of("out/default", "execs_done");
	cr_expect(execs >= 100000 && execs < 100000 + 256);
	expect_accepted(&valid, 500, plain_command);
	expect_accepted(&queue, 50, plain_command);
}

Test(run, json_verify_gives_a_thousand_inputs_that_it_accepts)
{
	need_program("json_verify");
	expect_a_thousand_inputs("--adapter yajl -- json_verify", "json_verify");
}

Test(run, luac_gives_a_thousand_inputs_that_it_accepts)
{
	need_program("luac5.4");
	expect_a_thousand_inputs("--adapter lua -- luac5.4 -p @@", "luac5.4 -p $input");
}

/* Its last two letters are judged together, which takes up to the square of the alphabet. */
Test(run, the_papers_strategy_spells_hello)
{
	must("bfuzz run -o out -s 1 -E $((3 * 100 + 100 * 100 + 1000)) --strategy paper --alphabet "
	     "printable "
	     "--adapter hello -- hello");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect(list_has(&valid, "HELLO"));
}

Test(run, the_papers_strategy_completes_a_jpeg_from_all_bytes)
{
	must("bfuzz run -o out -s 1 -E 600000 --strategy paper --alphabet bytes "
	     "--adapter jpeg -- jpeg");
	struct bytes_list valid = valid_inputs_of("out/default");
	expect_accepted(&valid, 20, "jpeg");
}

Test(run, the_papers_strategy_finds_valid_inputs_on_each_subject)
{
	const char *const subjects[] = { "tinyc", "ini", "csv", "json", "mujs" };
	for (size_t i = 0; i < COUNT_OF(subjects); i++) {
		need_program(subjects[i]);
		must("rm -rf out; bfuzz run -o out -s 1 -E 5000 -t 100+ --strategy paper --adapter "
		     "%s -- %s",
		     subjects[i], subjects[i]);
		struct bytes_list valid = valid_inputs_of("out/default");
		cr_expect_geq(valid.count, 10, "%s", subjects[i]);
		expect_accepted(&valid, 20, subjects[i]);
	}
}

Test(run, the_same_seed_and_run_count_give_the_same_inputs_in_order)
{
	must("go() { bfuzz run -o $1 -s $2 -E 20000 -- planted --sound >.ignored\n"
	     "       cut -d, -f2- $1/default/valid.jsonl; cat $1/default/queue/*; }\n"
	     "go a 5 >first; go b 5 >again; go c 6 >other\n"
	     "test $(wc -l <first) -gt 100; cmp first again; ! cmp -s first other");
}

/* Lua seeds its hashes from the clock, and they show in its comparisons. */
Test(run, a_target_that_seeds_itself_from_the_clock_gives_the_same_inputs_a_second_later)
{
	need_program("luac5.4");
	must("go() { bfuzz run -o $1 -s 5 -E 20000 -- luac5.4 -p @@ >.ignored\n"
	     "       cut -d, -f2- $1/default/valid.jsonl; }\n"
	     "go a >first; sleep 1; go b >again\n"
	     "test $(wc -l <first) -gt 100; cmp first again");
}

Test(run, two_workers_share_one_folder_and_repeat_nothing)
{
	must("bfuzz run -o out -s 1 -j 2 -E 80000 -- planted --sound");
	cr_expect_str_eq(must("ls out"), "default\n");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect_eq(stat_of("out/default", "valid_inputs"), valid.count);
	cr_expect_eq(stat_of("out/default", "workers"), 2);
	cr_expect_lt(stat_of("out/default", "execs_done"), 80000 + 2 * 256);
	cr_expect_str_eq(must("md5sum out/default/queue/* | cut -c-32 | sort | uniq -d"), "");
	expect_accepted(&valid, 100, "planted --sound");
}

Test(run, saved_inputs_include_the_adapters_prefix_and_suffix)
{
	must("printf 'format = 1\\nprefix = \"{ \"\\nsuffix = \" }\"\\n[complete]\\nstatus = 0\\n"
	     "[incomplete]\\n' >wrapped\n"
	     "bfuzz run -o out -s 1 -E 3000 --adapter wrapped --strategy random --alphabet "
	     "'chars:{}' "
	     "--max-len 8 -- planted");
	struct bytes_list valid = valid_inputs_of("out/default");
	struct bytes_list queue = numbered_files_in("out/default/queue");
	cr_expect(list_has(&valid, "{ {} }"));
	expect_accepted(&valid, 20, "planted");
	expect_accepted(&queue, 20, "planted");
}

Test(run, samples_are_built_on)
{
	must("mkdir seeds; printf 'emit 271828;' >seeds/one\n"
	     "bfuzz run -o out -s 1 -E 60000 -i seeds -- planted --sound\n"
	     "test $(grep -c 271828 out/default/valid.jsonl) -gt 1");
}

Test(run, check_prints_a_verdict_an_index_and_a_path)
{
	cr_expect_str_eq(
		must("printf 'emit 1;' >good; printf 'emit [1' >open; printf '{ ] }' >bad\n"
	             "printf '{emit call([]);}' >crash; printf 'when 0 {}' >hang\n"
	             "bfuzz check -t 100 good open bad crash hang -- planted --more-bugs @@"),
		"complete\t-\tgood\nincomplete\t-\topen\nincorrect\t2\tbad\n"
		"crash\t-\tcrash\nhang\t-\thang\n");
}

Test(run, what_probe_prints_is_an_adapter)
{
	cr_expect_str_eq(must("bfuzz probe -- planted >rules; printf '{ ] }' >bad\n"
	                      "bfuzz check --adapter rules bad -- planted"),
	                 "incorrect\t2\tbad\n");
}

Test(run, ctrl_c_writes_everything_and_leaves_no_process)
{
	/* Job control gives bfuzz a process group, all of which a terminal's Ctrl-C would reach. */
	const char *out =
		must("cp $(type -P planted) own; set -m\n"
	             "bfuzz run -o out -j 2 -- $PWD/own --sound & pid=$!\n"
	             "await 'test -s out/default/valid.jsonl'; kill -INT -- -$pid; wait $pid\n"
	             "test -z \"$(find /proc/[0-9]*/exe -lname $PWD/own 2>.ignored)\"");
	expect_phrase(out, "it was interrupted");
	cr_expect_eq(stat_of("out/default", "valid_inputs"), valid_inputs_of("out/default").count);
	cr_expect_eq(stat_of("out/default", "saved_crashes"), 0);
}

Test(run, a_terminal_gets_a_screen_and_a_pipe_gets_plain_lines)
{
	need_program("script");
	must("echo 'bfuzz run -o out -s 1 -E 10000 -- planted --sound' >go");
	const char *coloured = must("TERM=xterm NO_COLOR= script -qec 'sh go' .ignored");
	expect_phrase(coloured, "\033[1;36mNewest inputs");
	const char *uncoloured = must("TERM=xterm NO_COLOR=1 script -qec 'sh go' .ignored");
	expect_phrase(uncoloured, "  stability ");
	cr_expect_null(strstr(uncoloured, "\033[m"));
	cr_expect_null(strchr(must("TERM=xterm sh go 2>&1"), '\033'));
}

Test(run, an_input_that_passes_only_the_working_time_limit_is_still_valid)
{
	must("bfuzz run -o out -s 1 -E 6 -t 5000+ --adapter exit --strategy paper --max-len 1 "
	     "--alphabet chars:ab -- sh -c 'read x; test \"$x\" = a && sleep 0.15'");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect(valid.count == 1 && list_has(&valid, "a"));
	cr_expect_lt(stat_of("out/default", "exec_timeout"), 5000);
	cr_expect_eq(stat_of("out/default", "saved_hangs"), 0);
}

Test(run, no_core_is_claimed_twice_or_outside_the_inherited_affinity)
{
	struct core_claim first, second, within;
	core_claim_init(&first);
	if (!first.held)
		cr_skip_test("needs a free core");
	core_claim_init(&second);
	cr_expect_eq(CPU_COUNT(&first.cores), 1);
	cr_expect_not(CPU_EQUAL(&first.cores, &second.cores));

	core_claim_enter(&first);
	core_claim_init(&within);
	cr_expect(!within.held && CPU_EQUAL(&within.cores, &first.cores));
}

Test(run, a_slow_start_takes_nothing_from_the_time_limit)
{
	must("bfuzz run -o out -s 1 -V 1 -t 100 --adapter exit -- sh -c 'sleep 0.6; exec hello' || "
	     "test $? = 3");
	cr_expect_gt(stat_of("out/default", "execs_done"), 0);
}

Test(run, ctrl_c_while_the_target_starts_is_no_error)
{
	must("bfuzz run -o out --writable $PWD -- sh -c \"touch $PWD/started; sleep 60\" &\n"
	     "await 'test -e started'; kill -INT $!; wait $!; test ! -e out");
}

Test(run, a_limit_that_passes_during_inference_still_leaves_figures_and_no_adapter)
{
	struct shell_result result = shell(
		"bfuzz run -o out -V 1 -j 2 --executor spawn -- sh -c 'sleep 0.05; exec planted'");
	expect_phrase(result.err, "still working out how sh answers");
	cr_expect(result.status == 0 || result.status == 3, "%s", result.err);
	cr_expect_gt(stat_of("out/default", "execs_done"), 1);
	must("test ! -e out/default/adapter");
}

Test(run, finding_nothing_is_no_failure_if_the_search_makes_headway_or_is_blind)
{
	const char *const options[] = { "--strategy paper --alphabet chars:HELx --max-len 4",
		                        "--strategy random" };
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		struct shell_result result =
			shell("bfuzz run -o out%zu -s 1 -E 1000 --adapter hello %s -- hello", i,
		              options[i]);
		cr_expect_eq(result.status, 0, "%s", result.err);
		expect_phrase(result.out,
		              "No valid input was found: the furthest inputs, such as `H");
	}
}

Test(run, closed_standard_streams_are_not_taken_by_other_files)
{
	must("bfuzz run -o out -- planted --sound <&- >&- 2>&- & await 'test -s "
	     "out/default/valid.jsonl'\n"
	     "test \"$(readlink /proc/$!/fd/[012] | uniq)\" = /dev/null; kill $!; wait $!");
	expect_refusal("echo >file; bfuzz check file -- planted >&-", 1, "standard output");
}

Test(run, check_with_an_adapter_only_warns_of_a_target_that_ignores_its_input)
{
	struct shell_result result =
		shell("echo >file; bfuzz check -s 1 -m 0 -V 60 --adapter exit file -- false");
	cr_expect_str_eq(result.out, "incorrect\t-\tfile\n");
	expect_phrase(result.err, "never reads its input");
	expect_refusal("bfuzz check file -- false", 1, "never reads its input");
}

/* Every way of crashing gives one finding that reproduces, and nothing else gives any. */
#include <stdlib.h>

#include "base/alloc.h"
#include "tests/campaign/shell.h"

#define RUN "bfuzz run -o out -s 1 "

/* Asserts that the crashes start with these bytes, one each. Gives their causes. */
static const char *expect_crashes(const char *first_bytes)
{
	const char *causes = shell("sed -n 's/^cause *: //p' out/default/findings/crash-*").out;
	struct bytes_list crashes = numbered_files_in("out/default/crashes");
	cr_expect_eq(crashes.count, strlen(first_bytes), "not %s, but:\n%s", first_bytes, causes);
	for (const char *first = first_bytes; *first; first++) {
		size_t count = 0;
		for (size_t i = 0; i < crashes.count; i++)
			count += crashes.items[i].size &&
			         crashes.items[i].data[0] == (uint8_t)*first;
		cr_expect_eq(count, 1, "%zu crashes start with %c:\n%s", count, *first, causes);
	}
	return causes;
}

/* The note of the crash whose input starts with this byte. */
static const char *note_of(char first)
{
	return must("id=$(grep -l '^%c' out/default/crashes/id*); id=${id#*id:}\n"
	            "tee note <out/default/findings/crash-${id%%%%,*}.txt",
	            first);
}

/* Runs that note's command in a bare sh, somewhere else. */
static struct shell_result reproduce(char first)
{
	note_of(first);
	return shell(
		"command=$(sed -n 's/^reproduce : //p' note); ulimit -c 0; mkdir -p far; cd far\n"
		"env -i PATH=/usr/bin:/bin sh -c \"$command\"");
}

Test(crashes, bugs_that_share_a_helper_or_have_no_frame_are_told_apart)
{
	must(RUN "-E 3000 -- faulty ABCDEF");
	expect_crashes("ABCDEF");
	cr_expect_eq(reproduce('B').status, 128 + 11);
	cr_expect_eq(reproduce('F').status, 128 + 6);
	expect_phrase(note_of('C'), " store\n  #1  faulty+0x");
	expect_phrase(must("bfuzz report out; cat out/report.html"), " store\n  #1  faulty+0x");
}

Test(crashes, one_bug_is_one_finding_however_it_is_entered_or_worded)
{
	must("mkdir seeds; for word in {K,L}{a,b,c}; do printf $word >seeds/$word; done\n" RUN
	     "-E 300 -i seeds -- faulty KL");
	expect_phrase(expect_crashes("KL"), "stack overflow at faulty+0x");
}

Test(crashes, a_fault_that_is_caught_or_in_a_child_a_thread_or_an_exit_handler)
{
	must(RUN "-E 3000 -- faulty GHIJ");
	expect_crashes("GHIJ");
	expect_phrase(note_of('G'), "caught it, and exited with status 6");
	expect_phrase(reproduce('G').err, "sorry");
	expect_phrase(note_of('H'), "not in the target's first process");
}

Test(crashes, only_signals_count_when_asked)
{
	must(RUN "-E 3000 --signals-only --guard none -- faulty GHIM");
	expect_crashes("I");
}

Test(crashes, a_member_of_a_pipeline)
{
	must("mkdir seeds; printf Cab >seeds/crash\n" RUN
	     "-E 10 -i seeds --adapter exit -- sh -c 'faulty C | cat'");
	expect_crashes("C");
}

Test(crashes, a_daemon_is_judged_by_the_process_that_does_the_work)
{
	must("mkdir seeds; printf Cab >seeds/crash; printf ab >seeds/good\n" RUN
	     "-E 150 -i seeds --adapter exit -- faulty 'C&' @@");
	expect_crashes("C");
	struct bytes_list valid = valid_inputs_of("out/default");
	cr_expect(list_has(&valid, "ab"));
	expect_accepted(&valid, 20, "faulty");
}

Test(crashes, a_common_crash_hides_no_rare_one)
{
	must(RUN "-E 6000 --adapter exit --strategy random --alphabet chars:abcdefgh --max-len 12 "
	         "-- faulty '*'");
	cr_expect_eq(numbered_files_in("out/default/crashes").count, 7);
}

Test(crashes, a_stray_write_is_a_crash_and_never_a_valid_input)
{
	for (const char *bug = "<>"; *bug; bug++) {
		must("rm -rf out; " RUN "-E 3000 --guard none --adapter exit --strategy random "
		     "--alphabet chars:abcdefgh --max-len 12 -- faulty '%c'",
		     *bug);
		cr_expect_eq(numbered_files_in("out/default/crashes").count, 1, "for %c", *bug);
	}
}

Test(crashes, a_slow_crash_is_not_lost_among_hangs)
{
	must("mkdir seeds; printf X >seeds/1; printf Xa >seeds/2; printf Y >seeds/3\n" RUN
	     "-E 50 -t 400+ -i seeds --adapter exit -- faulty XY");
	expect_crashes("Y");
	cr_expect_eq(numbered_files_in("out/default/hangs").count, 1);
}

Test(crashes, a_run_that_is_slow_only_for_want_of_a_core_is_no_hang)
{
	if (shell("grep -qv '^0 0 0$' /proc/$$/schedstat").status != 0)
		cr_skip_test("the kernel keeps no time spent waiting for a core");
	must("mkdir seeds; printf G >seeds/slow; taskset -pc $(taskset -pc $$ | grep -o '[0-9]*$') "
	     "$$\n"
	     "spin() { timeout 30 sh -c 'while :; do :; done' & spinners=\"${spinners-} $!\"; }; "
	     "spin; spin\n"
	     "trap 'kill $spinners' EXIT\n" RUN
	     "-E 1 -t 100 -i seeds --adapter exit --executor spawn --guard none -- mishaps");
	cr_expect_eq(numbered_files_in("out/default/hangs").count, 0);
}

Test(crashes, one_that_does_not_come_again_is_counted_saved_and_taken_up_on_resuming)
{
	const char *run = "FAULTY_ONCE=$PWD/state/once " RUN
			  "-E 20 -i seeds --writable state --adapter exit --executor spawn "
			  "--black-box -- faulty Z";
	const char *summary = must("mkdir seeds state; printf Z >seeds/crash; %s", run);
	expect_crashes("");
	expect_phrase(summary, "did not come again");
	cr_expect_eq(stat_of("out/default", "unexamined_crashes"), 1);
	cr_expect_str_eq(must("cat out/default/unexamined/*"), "Z");
	must("rm state/once seeds/crash; printf a >seeds/good; %s", run);
	expect_crashes("Z");
	cr_expect_null(strstr(note_of('Z'), "BFUZZ_BUILD_DIR"),
	               "the note has the user's variables");
	cr_expect_eq(stat_of("out/default", "unexamined_crashes"), 0);
}

Test(crashes, an_odd_response_is_listed_with_the_rule_that_makes_it_a_finding)
{
	const char *summary = must(RUN "-E 2000 -- faulty UV | tee summary");
	expect_crashes("");
	expect_phrase(summary, "handled a fault, and went on.\n  # No rule can tell");
	must("{ echo 'format = 1'; grep -B2 'stderr = this is a bug' summary\n"
	     "  printf '[complete]\\nstatus = 0\\n'; } >rules\n"
	     "rm -r out; " RUN "-E 2000 --adapter rules -- faulty UV");
	expect_phrase(expect_crashes("V"), "exit status 70");
	cr_expect_eq(reproduce('V').status, 70);
}

Test(crashes, the_command_has_the_variables_and_newlines_that_it_needs_and_cannot_be_forged)
{
	must("mkdir seeds; echo Wab >seeds/crash; export FAULTY_MODE=\"it's on\" SECRET=kept\n" RUN
	     "-E 20 -i seeds --adapter exit --as-text -- faulty W --text @@");
	expect_crashes("W");
	cr_expect_eq(reproduce('W').status, 128 + 6);
	cr_expect_null(strstr(read_text("note"), "SECRET"));
	cr_expect_str_eq(must("grep -c -E '^(reproduce|cause) ' note"), "2\n");
}

Test(crashes, a_warning_comes_when_valid_inputs_begin_to_fail)
{
	const char *summary = must("touch service; " RUN
	                           "--adapter exit -- sh -c \"faulty && test -e $PWD/service\" "
	                           "2>notices &\n"
	                           "await 'test -s out/default/valid.jsonl'; rm service\n"
	                           "await 'grep -q warning notices'; kill $!; wait $!");
	expect_phrase(summary, "Warning: ");
}

Test(crashes, a_finding_that_was_named_by_one_frame_is_named_anew_and_hides_no_other)
{
	const char *run = RUN "-E 30 -i seeds --adapter exit -- faulty CD";
	must("mkdir seeds; printf C >seeds/1; %s; note=out/default/findings/crash-000000.txt\n"
	     "sed -i -E 's/ from .*//; s/^(command +: ).*/\\1faulty CD/' $note; cp $note before\n"
	     "printf D >seeds/2; %s; cmp before out/default/old_notes/crash-000000.txt",
	     run, run);
	expect_crashes("CD");
	cr_expect_eq(reproduce('C').status, 128 + 11);
}

#ifdef __x86_64__
Test(crashes, a_smashed_stack_or_a_handler_that_kills_is_one_finding_even_if_static_and_stripped)
{
	must("mkdir seeds; for word in B C D E Fxxxxxxxxxxxxx; do printf $word >seeds/$word; done\n"
	     "for size in $(seq 10 32); do printf 'A%%*s' $size '' >seeds/$size; done");
	for (int is_static = 0; is_static < 2; is_static++) {
		must("rm -rf out; " RUN "-E 60 -i seeds --adapter exit -- mishaps%s",
		     is_static ? "-static" : "");
		expect_crashes("ABCDEF");
		expect_phrase(note_of('A'), "cause     : smashed stack at mishaps");
		expect_phrase(note_of('F'), "cause     : SIGSEGV");
		expect_phrase(note_of('B'), "SIGSEGV, for address 0x0,");
		expect_phrase(note_of('C'), "SIGSEGV, for address 0x0,");
	}
}

Test(crashes, traps_in_code_that_cannot_be_unwound_are_no_smashed_stack)
{
	must("echo 'int main(void) { int c = getchar(); if (c == 65) __asm__(\"ud2\");\n"
	     "if (c == 66) __asm__(\"ud2\"); }' | cc -include stdio.h "
	     "-fno-asynchronous-unwind-tables -xc - -o traps\n"
	     "mkdir seeds; printf A >seeds/A; printf B >seeds/B\n" RUN
	     "-E 10 -i seeds --adapter exit -- ./traps");
	expect_phrase(expect_crashes("AB"), "SIGILL at traps+0x");
}

Test(heap, each_error_is_named_with_its_block_and_reproduces)
{
	static const char *const names[] = {
		"heap overflow (read)",  "heap overflow (write)",
		"heap underflow (read)", "heap underflow (write)",
		"use after free (read)", "use after free (write)",
		"double free",           "invalid free",
	};
	must(RUN "-E 3000 -- faulty MNOPQRST");
	expect_crashes("MNOPQRST");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *note = note_of((char)('M' + i));
		expect_phrase(note, alloc_format("cause     : %s at faulty+0x", names[i]));
		expect_phrase(note, "of a block of 13 bytes");
		expect_phrase(note, "The block was allocated at:\n  #0  faulty+0x");
		cr_expect_eq(strstr(note, "It was freed at:") != NULL, i >= 4 && i < 7, "%s", note);
		cr_expect_eq(reproduce((char)('M' + i)).status, 128 + 6, "%s", note);
	}
}

Test(heap, a_queue_that_was_made_without_the_allocator_goes_through_it_on_resuming)
{
	must("mkdir seeds; printf Mab >seeds/silent\n" RUN
	     "-E 5 -i seeds --adapter exit --guard none -- faulty M");
	expect_crashes("");
	must(RUN "-E 20 --adapter exit --strategy random --alphabet chars:ab -- faulty M");
	expect_crashes("M");
}

Test(heap, every_run_is_guarded_when_asked)
{
	must(RUN "-E 200 --guard all --adapter exit --strategy random --alphabet chars:MQabc "
	         "--max-len 3 -- faulty MQ");
	expect_crashes("MQ");
}

Test(heap, minimising_keeps_the_bug)
{
	must("printf Sab >twice; printf Mab >silent\n"
	     "for file in twice silent; do bfuzz minimize $file -- faulty MST; done");
	cr_expect_str_eq(read_text("twice.min"), "S");
	cr_expect_str_eq(read_text("silent.min"), "M");
}

Test(heap, sound_programs_give_no_finding)
{
	static const char *const commands[] = { "luac5.4 -p @@", "xmllint --noout @@",
		                                "json_verify" };
	need_program("luac5.4");
	need_program("xmllint");
	need_program("json_verify");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		must("rm -rf out; " RUN
		     "-E 400 --adapter exit --guard all --fail-on-findings -- %s "
		     "2>notices; ! grep 'allocator is off' notices",
		     commands[i]);
}
#endif

Test(runtimes, cxx_exceptions_are_crashes_unless_junk_draws_them)
{
	need_program("thrower");
	must("mkdir seeds; for word in A B C D E; do printf $word >seeds/$word; done");
	for (int rejects_by_throwing = 0; rejects_by_throwing < 2; rejects_by_throwing++) {
		must("rm -rf out; " RUN "-E 100 -i seeds --adapter exit -- thrower %s",
		     rejects_by_throwing ? "throw" : "");
		expect_phrase(expect_crashes("ABCDE"), "uncaught std::out_of_range");
	}
}

Test(runtimes, a_python_defect_is_a_crash_and_its_syntax_errors_are_not)
{
	need_program("/usr/bin/python3");
	must("mkdir seeds; printf 7 >seeds/crash; printf 1 >seeds/good; printf x >seeds/bad\n"
	     "echo 'import sys; [1, 2][int(sys.stdin.buffer.read()) == 7 and 5]' >parser.py\n" RUN
	     "-E 10 -i seeds --adapter exit --black-box --guard none -- /usr/bin/python3 -I -S "
	     "parser.py");
	expect_phrase(expect_crashes("7"), "uncaught IndexError");
	expect_phrase(reproduce('7').err, "IndexError");
	cr_expect_null(strstr(read_text("note"), "SAN_OPTIONS"), "it needs only its folder");
}

Test(runtimes, rust_panics_are_told_apart_whether_they_unwind_or_abort)
{
	need_program("rustc");
	must("cat >parser.rs <<'END'\n"
	     "fn main() {\n"
	     "    let mut line = String::new();\n"
	     "    if std::io::stdin().read_line(&mut line).is_err() { std::process::exit(1) }\n"
	     "    let Ok(number) = line.parse::<usize>() else { std::process::exit(1) };\n"
	     "    if number < 10 { println!(\"{}\", [1, 2, 3][number] / number) }\n"
	     "}\n"
	     "END\n"
	     "mkdir seeds; for word in 0 1 5 x; do printf $word >seeds/$word; done");
	for (int aborts = 0; aborts < 2; aborts++) {
		must("rustc -C panic=%s parser.rs; rm -rf out\n" RUN
		     "-E 100 -i seeds --adapter exit --black-box -- ./parser",
		     aborts ? "abort" : "unwind");
		const char *causes = must("grep -h ^cause out/default/findings/*");
		cr_expect_eq(numbered_files_in("out/default/crashes").count, 2, "%s", causes);
		expect_phrase(causes, "divide by zero");
		expect_phrase(causes, "index out of bounds");
	}
}

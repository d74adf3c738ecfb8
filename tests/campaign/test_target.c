/* Giving a target its input as it wants it. */
#include "base/alloc.h"
#include "tests/campaign/shell.h"

#define FILES "printf '[1]' >good; printf '[x' >bad; printf '[7]' >frail\n"
#define CHECK "bfuzz check --adapter exit good bad "
#define GOOD_AND_BAD "complete\t-\tgood\nincorrect\t-\tbad\n"
#define RUN "bfuzz run -o out -s 1 --guard none "
#define MINE "mkdir -p sub/in; for file in own sub/in/own sub/other; do echo mine >$file; done\n"
#define STILL_MINE "test \"$(cat own sub/in/own sub/other | xargs)\" = 'mine mine mine'\n"

Test(delivery, a_fixed_name_stays_persistent_and_hides_the_users_file)
{
	must(MINE "SOURCE=own " RUN "-E 3000 -f own -- picky -\n" STILL_MINE);
	cr_expect_gt(stat_of("out/default", "valid_inputs"), 0);
#ifdef __x86_64__
	must("grep -q '^target_mode *: persistent' out/default/fuzzer_stats");
#endif
}

Test(delivery, a_fixed_name_may_lie_anywhere)
{
	static const char *const commands[] = {
		"-f ./sub/in/own -- picky sub/in/own read sub/other",
		"-f new/folder/file -- picky new/folder/file",
		"-f own -- picky @@",
		"-f $PWD/own -- picky $PWD/own",
		"-f $PWD/own -- picky own",
		"-f $PWD/absent -- env SOURCE=$PWD/absent sh -c 'exec picky -'",
		"-f $PWD/absent -- sh -c \"exec picky $PWD/absent read /\"",
	};
	must(FILES MINE);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		cr_expect_str_eq(must(CHECK "%s", commands[i]), GOOD_AND_BAD, "%s", commands[i]);
	must(STILL_MINE "test ! -L absent -a ! -e new");
	expect_refusal("cd sub; SOURCE=../own bfuzz probe -f ../own -- picky -", 1,
	               "../own exists, and bfuzz will not replace it");
	expect_refusal("SOURCE=$PWD/x " RUN "-j 2 -f $PWD/x -- picky -", 1, "leave out -j");
	expect_refusal("bfuzz probe -f sub -- picky -", 1, "sub is a folder");
	must(STILL_MINE "test ! -L x");
}

Test(delivery, three_at_signs_give_one_and_the_path)
{
	cr_expect_str_eq(must(FILES CHECK "-- picky @@@"), GOOD_AND_BAD);
	cr_expect_str_eq(must(CHECK "--as-text -- sh -c 'test \"$0\" = \"@[1]\"' @@@"),
	                 GOOD_AND_BAD);
}

Test(delivery, an_output_that_exists_is_private_to_each_run)
{
	static const char *const actions[] = {
		"write own",           "update own",      "update sub/in/own",
		"write sub/in/../new", "update $PWD/own",
	};
	must(FILES MINE);
	for (size_t i = 0; i < COUNT_OF(actions); i++)
		cr_expect_str_eq(must(CHECK "frail -- picky @@ %s", actions[i]),
		                 GOOD_AND_BAD "complete\t-\tfrail\n", "%s", actions[i]);
	cr_expect_str_eq(must(CHECK "-- sh -c 'picky $0 write sub/t && mv sub/t sub/other' @@"),
	                 GOOD_AND_BAD);
	must(STILL_MINE "test ! -e sub/new -a ! -e sub/t");
}

Test(delivery, luac_works_beside_its_usual_output)
{
	need_program("luac5.4");
	cr_expect_str_eq(must("echo mine >luac.out; echo a=1 >good; echo = >bad\n" CHECK
	                      "-- luac5.4 @@; cat luac.out"),
	                 GOOD_AND_BAD "mine\n");
}

Test(delivery, a_crash_note_reproduces_and_spares_the_users_files)
{
	static const char *const commands[] = {
		"-f sub/in/own -- picky sub/in/own update own",
		"-f $PWD/absent -- sh -c \"exec $(type -P picky) $PWD/absent read /\"",
		"-- picky @@@ update sub/other",
	};
	must(FILES MINE);
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		must("rm -rf out; FRAIL=1 " RUN "--black-box --adapter exit -E 300 -i frail %s",
		     commands[i]);
		cr_expect_eq(shell("command=$(sed -n 's/^reproduce : //p' "
		                   "out/default/findings/crash-*)\n"
		                   "ulimit -c 0; TMPDIR=$PWD/out eval \"$command\"; exit $?")
		                     .status,
		             128 + 11, "%s", commands[i]);
	}
	must(STILL_MINE "test ! -L absent");
}

Test(delivery, staying_open_with_no_complaint_is_accepting)
{
	must(RUN "-E 3000 -t 100+ -- picky @@ pause");
	expect_phrase(read_text(".err"), "so that counts as accepting");
	cr_expect_gt(stat_of("out/default", "valid_inputs"), 0);
	cr_expect_eq(stat_of("out/default", "saved_hangs"), 0);
	cr_expect_str_eq(
		must("bfuzz check out -- picky @@ pause | cut -f1 | grep -v ^inco | sort -u"),
		"complete\n");
	static const char *const actions[] = { "join", "doze" };
	for (size_t i = 0; i < COUNT_OF(actions); i++)
		cr_expect_str_eq(
			must(FILES CHECK "-t 200 --waiting accept -- picky @@ %s", actions[i]),
			GOOD_AND_BAD);
	expect_phrase(must(CHECK "--waiting accept -- picky @@ join 'error: no pages'"),
	              "incorrect\t-\tgood");
}

Test(delivery, staying_open_is_a_hang_in_a_target_that_can_exit_well)
{
	expect_phrase(must(FILES "bfuzz check -t 100 -i good frail -- picky @@ pause '[7]'"),
	              "hang\t");
	expect_phrase(read_text(".err"), "add --waiting accept");
	expect_phrase(must(CHECK "-t 100 -- picky @@ pause"), "hang\t-\tgood");
}

Test(delivery, another_status_can_stand_for_0)
{
	cr_expect_str_eq(must(FILES CHECK "--ok-status 3 -- picky @@ exit 3"), GOOD_AND_BAD);
	expect_refusal("bfuzz probe --ok-status 256 -- picky @@", 2, "from 1 to 255");
}

/* Working with the real AFL++, libFuzzer and GNU parallel, and with other instances. */
#include "tests/campaign/shell.h"

#define AFL_SETTINGS                                                           \
	"AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1 AFL_IMPORT_FIRST=1 " \
	"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 "

Test(fit_in, afl_whatsup_and_afl_plot_read_the_output)
{
	need_program("afl-whatsup");
	need_program("gnuplot");
	/* afl-whatsup runs fuzzer_stats as shell, and the target's name goes into it. */
	must("name='a\"$(touch hit)`touch hit`'; cp $(type -P planted) \"$name\"\n"
	     "bfuzz run -o out -s 1 -V 1 -- \"./$name\" --sound $'-\\ntouch hit'");
	const char *summary =
		must("TERM=dumb afl-whatsup -d out 2>&1; test -z \"$(find -name hit)\"");
	expect_phrase(summary, "Crashes saved : 0");
	expect_phrase(summary, "lifetime speed ");
	cr_expect_null(strstr(summary, "afl-whatsup: "), "%s", summary);
	must("afl-plot out/default plots; test -s plots/exec_speed.png; test -s plots/edges.png\n"
	     "awk -F ', ' 'NF != 13 { exit 1 }' out/default/plot_data");
}

Test(fit_in, afl_fuzz_imports_the_queue_and_loads_the_dictionary)
{
	need_program("afl-clang-fast");
	must("afl-clang-fast -o instrumented $BFUZZ_SOURCE_DIR/tests/campaign/planted.c\n"
	     "bfuzz run -o out -S bfuzz -s 1 -E 10000 -- planted --sound\n"
	     "mkdir seeds; echo x >seeds/x\n" AFL_SETTINGS
	     "afl-fuzz -M main -i seeds -o out -x out/bfuzz/tokens.dict -E 1500 -- ./instrumented "
	     "--sound >log\n"
	     "grep -q \"Loaded $(grep -c '^\"' out/bfuzz/tokens.dict) extra tokens\" log\n"
	     "grep -q emit out/main/queue/*sync:bfuzz*");
	expect_refusal("bfuzz run -o out -S main -- planted --sound", 1, "another fuzzer");
	must("bfuzz run -o out -S bfuzz -E 1000 -- planted --sound");
	cr_expect_gt(stat_of("out/bfuzz", "corpus_imported"), 1);
}

Test(fit_in, libfuzzer_loads_the_dictionary)
{
	if (shell("echo 'int LLVMFuzzerTestOneInput(char *d, long n) { return 0; }' >h.c\n"
	          "clang -fsanitize=fuzzer h.c -o harness")
	            .status != 0)
		cr_skip_test("needs libFuzzer");
	must("bfuzz run -o out -s 1 -E 10000 -- planted --sound\n"
	     "printf '\"\\\\x00\\\\xff\\\\\\\\\\\\\"\"\\n' >>out/default/tokens.dict\n"
	     "bfuzz merge -o all out; count=$(grep -c '^\"' all/default/tokens.dict); test $count "
	     "-gt 1\n"
	     "./harness -dict=all/default/tokens.dict -runs=1 2>&1 | grep \"Dictionary: $count "
	     "entries\"");
}

Test(fit_in, a_peers_inputs_are_extended_whatever_else_lies_in_its_queue)
{
	must("mkdir -p out/peer/queue/id:000003,folder; cd out/peer/queue\n"
	     ": >id:000000,empty; mkfifo id:000001,pipe; ln -s gone id:000002,link\n"
	     "truncate -s 2M id:000004,huge; printf 'emit 271828;' >id:000005,whole\n"
	     "printf '{ emit [314159' >id:000006,half; cd ../../..\n"
	     "bfuzz run -o out -s 1 -E 60000 -- planted --sound\n"
	     "test $(grep -c 271828 out/default/valid.jsonl) -gt 1");
	cr_expect_eq(stat_of("out/default", "corpus_imported"), 2);
}

Test(fit_in, the_recipe_shards_with_gnu_parallel_and_merging_twice_changes_nothing)
{
	need_program("parallel");
	must("mkdir seeds; printf '{emit call([]);}' >seeds/crash\n"
	     "HOME=$PWD $BFUZZ_SOURCE_DIR/fuzzer/cli/bfuzz-shards out 3 -j 2 -- "
	     "-E 8000 -i $PWD/seeds -- planted @@\n"
	     "cp -r out/merged first; bfuzz merge -o out/merged out/shards out/shards/shard-1\n"
	     "diff -r -x fuzzer_stats first out/merged");
	struct bytes_list merged = valid_inputs_of("out/merged/default");
	const char *in_shards =
		must("cut -d, -f3- out/shards/*/valid.jsonl | LC_ALL=C sort -u | wc -l");
	cr_expect_eq(merged.count, strtoul(in_shards, NULL, 10));
	cr_expect_gt(merged.count, stat_of("out/shards/shard-1", "valid_inputs"));
	cr_expect_eq(stat_of("out/merged/default", "execs_done"),
	             stat_of("first/default", "execs_done"));
	cr_expect_geq(stat_of("out/merged/default", "execs_done"), 3 * 8000);
	cr_expect_eq(numbered_files_in("out/merged/default/crashes").count, 1);
	cr_expect_gt(numbered_files_in("out/merged/default/queue").count, 0);

	must("bfuzz run -o out/merged -E 1000 -- planted @@; bfuzz run -o other -s 1 -E 10000 -- "
	     "tinyc");
	expect_refusal("bfuzz merge -o mixed out/shards other", 1, "different targets");
	expect_refusal("bfuzz merge -o out/merged other", 1, "a different target");
	must("test ! -e mixed");
}

Test(fit_in, the_librarys_example_finds_a_servers_commands)
{
	must("$BFUZZ_BUILD_DIR/fuzzer/library/example >found; test $(sort -u found | wc -l) = 20\n"
	     "! grep -vxE 'PING;|(GET|DROP) [a-z];|SET [a-z]=[0-9]{2};' found");
}

Test(fit_in, the_options_page_is_current)
{
	struct shell_result result = shell("$BFUZZ_BUILD_DIR/fuzzer/cli/bfuzz-manual markdown | "
	                                   "diff $BFUZZ_SOURCE_DIR/docs/options.md -");
	cr_expect_eq(result.status, 0, "run `ninja -C build options-page`:\n%s", result.out);
}

static const char *complete(const char *words)
{
	return must(". $BFUZZ_BUILD_DIR/fuzzer/cli/bfuzz; COMP_WORDS=(bfuzz %s)\n"
	            "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bfuzz || true; echo -n "
	            "\"${COMPREPLY[*]}\"",
	            words);
}

Test(fit_in, bash_completes_commands_options_and_values)
{
	cr_expect_str_eq(complete("me"), "merge");
	cr_expect_str_eq(complete("run --fail"), "--fail-on-findings");
	cr_expect_str_eq(complete("probe --fail"), "");
	cr_expect_str_eq(complete("run --executor p"), "persistent");
	cr_expect_str_eq(complete("run --adapter ya"), "yajl");
	cr_expect_str_eq(complete("run -- planted --fail"), "");
}

/* bfuzz enumerate, learn and generate, on real programs. */
#include <stdlib.h>

#include "tests/campaign/shell.h"

static size_t runs_in(const char *summary)
{
	const char *at = strstr(summary, "tried in ");
	cr_assert(at, "%s", summary);
	size_t runs = 0;
	for (at += strlen("tried in "); *at != ' '; at++)
		if (*at != ',')
			runs = runs * 10 + (size_t)(*at - '0');
	return runs;
}

static void expect_brute_force(const char *language, const char *alphabet, int max_len,
                               const char *rest_of_command)
{
	const char *out =
		must("bfuzz enumerate --max-len %d --alphabet 'chars:%s' %s >lines 2>log\n"
	             "/usr/bin/python3 %s %s '%s' %d <lines; tail -1 log",
	             max_len, alphabet, rest_of_command, source_path("tests/grammar/reference.py"),
	             language, alphabet, max_len);
	char *rest;
	cr_expect_gt(strtoul(out, &rest, 10), 0);
	cr_expect_lt(runs_in(out) * 10, strtoul(rest + strlen(" of "), NULL, 10), "%s", out);
	expect_phrase(out, "the walk was whole");
}

Test(enumerate, equals_brute_force_on_json_verify_in_a_tenth_of_the_runs)
{
	need_program("json_verify");
	expect_brute_force("json", "[],1", 8, "-- json_verify");
	expect_brute_force("json", "[],1", 8, "--adapter yajl -- json_verify");
}

Test(enumerate, equals_brute_force_on_tinyc_in_a_tenth_of_the_runs)
{
	expect_brute_force("tinyc", "if();", 7, "-- tinyc");
	expect_brute_force("tinyc", "a=;(){}", 6, "--adapter tinyc -- tinyc");
}

Test(enumerate, finds_keywords_that_the_target_rejects_when_half_typed)
{
	need_program("json_verify");
	cr_expect_str_eq(
		must("bfuzz enumerate --max-len 6 --alphabet 'chars:[]nul' -- json_verify |"
	             "cut -d '\"' -f 8 | grep null | sort"),
		"[null]\nnull\n");
}

Test(enumerate, lists_the_differences_of_two_targets_over_tokens)
{
	need_program("json_verify");
	cr_expect_str_eq(
		must("printf '\"0\"\\n\"true\"\\n' >tokens\n"
	             "bfuzz enumerate --max-len 4 -x tokens --diff -- json_verify -- json |"
	             "cut -d , -f 3- | sort"),
		"\"input\":\"00\",\"accepted_by\":2}\n"
		"\"input\":\"000\",\"accepted_by\":2}\n"
		"\"input\":\"0000\",\"accepted_by\":2}\n");
}

Test(enumerate, differences_come_shortest_first_even_if_the_walk_is_cut_short)
{
	need_program("json_verify");
	cr_expect_str_eq(
		must("bfuzz enumerate --max-len 40 -E 3000 --alphabet 'chars:[]01' --diff -- "
	             "json_verify -- json | cut -d '\"' -f 8 >found\n"
	             "awk '{ print length }' found | sort -cn; head -2 found | sort | xargs"),
		"00 01\n");
}

Test(enumerate, says_when_it_is_cut_short_and_refuses_bad_usage)
{
	expect_phrase(must("bfuzz enumerate --max-len 30 -E 3000 -- tinyc 2>&1 >/dev/null"),
	              "the walk was cut short");
	expect_refusal("bfuzz enumerate -- tinyc", 2, "--max-len");
	expect_refusal("bfuzz enumerate --max-len 1025 -- tinyc", 2, "up to 1024");
	expect_refusal("bfuzz enumerate --max-len 3 --diff -- tinyc", 2, "two targets");
	expect_refusal("bfuzz enumerate --max-len 3 --prune x -- tinyc", 2,
	               "careful, eager or none");
}

static const char *recall_of(const char *script_that_writes_files)
{
	return must("mkdir r; cd r; %s; %s ../o/default/grammar.json * | tr -d '\\n'",
	            script_that_writes_files, build_path("bench/grammar_recall"));
}

Test(learn, json_verify_with_nothing_given)
{
	need_program("json_verify");
	expect_phrase(must("bfuzz learn -o o -s 1 -E 500000 -- json_verify"),
	              "accepts 1000 of 1000 fresh samples");
	must("bfuzz generate -s 2 -n 100 -o samples o/default/grammar.json\n"
	     "for sample in samples/*; do json_verify -q <$sample; done\n"
	     "/usr/bin/python3 -m py_compile o/default/grammar.nautilus.py");
	cr_expect_str_eq(
		recall_of("printf '%s' '{\"a\":[-0.5e+3,true , {}],\"\\u00e9\xc3\xa9\":null}' >1;"
	                  "echo ' [[[[[[[[1,2,3,4,5,6,7,8,9]]]]]]]]' >2;"
	                  "echo '[01]' >3; echo '{\"a\"}' >4"),
		"1100");
	expect_phrase(read_text("o/default/grammar.bnf"), "[0-9A-Fa-f]");
}

Test(learn, tinyc_goes_on_from_a_campaign)
{
	must("bfuzz run -o o -s 1 -E 100000 -- tinyc; bfuzz learn -o o -s 1 -E 600000 -- tinyc");
	cr_expect_str_eq(recall_of("echo 'do{if(a<b+1)x=y=(2-c);else do 1;while(z);}while (i);' >1;"
	                           "echo 'a<b<c;' >2; echo 'doa;while(a);' >3"),
	                 "100");
}

Test(learn, a_search_that_runs_out_still_gives_a_grammar)
{
	must("bfuzz learn -o o -E 60000 --strategy paper --max-len 2 --alphabet 'chars:;{}' -- "
	     "tinyc");
	cr_expect_str_eq(recall_of("printf '{}' >1; printf '{' >2"), "10");
}

Test(generate, a_seed_repeats_and_no_file_is_replaced)
{
	must("echo '{\"<start>\": [[\"\\n\"], [\"(\", \"<start>\", \"<start>\", \")\"]]}' >g\n"
	     "bfuzz generate -s 1 -n 500 --max-len 20 g >a; bfuzz generate -s 1 -n 500 --max-len "
	     "20 g >b\n"
	     "bfuzz generate -s 2 -n 500 --max-len 20 g >c; cmp a b; test $(wc -l <a) = 500\n"
	     "if cmp -s a c; then false; fi\n"
	     "mkdir d; echo mine >d/000001; bfuzz generate -n 3 -o d g\n"
	     "bfuzz generate -n 100000000 g | head -1");
	cr_expect_str_eq(must("ls d | xargs; cat d/000001"), "000000 000001 000002 000003\nmine\n");
	cr_expect_str_eq(must("bfuzz generate --raw -n 2 --max-len 3 g"), "\n\n\n\n");
}

Test(generate, bad_grammars_get_one_clear_error)
{
	expect_refusal("bfuzz generate missing.json", 1, "cannot open missing.json");
	expect_refusal("bfuzz generate .", 1, "default/grammar.json");
	expect_refusal("bfuzz generate /dev/zero", 1, "over the limit");
	expect_refusal(": >g; bfuzz generate g", 1, "is empty");
	expect_refusal("echo '{\"<start>\": [[\"<start>\"]]}' >g; bfuzz generate g", 1,
	               "never ends");
	expect_refusal("echo '{\"<start>\": [[\"ab\"]]}' >g; bfuzz generate --max-len 1 g", 1,
	               "raise --max-len");
	expect_refusal("bfuzz generate g >/dev/full", 1, "cannot write");
}

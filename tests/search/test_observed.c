/* The default strategy with blocks and comparisons, on real programs. */
#include <stdlib.h>

#include "tests/campaign/shell.h"

#ifdef __x86_64__

static const char *sealed(void)
{
	return build_path("tests/search/sealed");
}

Test(observed, magic_lengths_and_sums_are_passed_in_a_silent_format)
{
	/* About every second seed gets as far as the deflated record. */
	must("for seed in 3 4 5 6 7 8; do\n"
	     "  rm -rf out; bfuzz run -o out -s $seed -E 400000 -- '%s'\n"
	     "  case $(for f in out/default/queue/*; do '%s' <$f; done) in *Z*) break; esac\n"
	     "done",
	     sealed(), sealed());
	const char *tags = must("for f in out/default/queue/*; do '%s' <$f; done", sealed());
	expect_phrase(tags, "P");
	expect_phrase(tags, "T");
	expect_phrase(tags, "Z");
	expect_phrase(read_text("out/default/tokens.dict"), "\"SEAL\"");
	cr_expect_eq(stat_of("out/default", "saved_crashes"), 1);
	must("for f in out/default/rejected/*; do ! '%s' <$f || exit; done", sealed());
	cr_expect_gt(stat_of("out/default", "rejected_count"), 3);
}

/* Its end mark and checksum are read first, and its count of records last. */
Test(observed, records_are_completed_between_a_count_and_a_trailer)
{
	const char *cairn = build_path("tests/search/cairn");
	const char *kinds =
		must("bfuzz run -o out -s 4 -E 300000 -- '%s' >log\n"
	             "for f in out/default/queue/*; do '%s' --kinds <$f; done | sort -u | xargs",
	             cairn, cairn);
	cr_expect_str_eq(kinds, "date group heights link name point raster\n");
}

static long count_kinds_found(const char *name, int runs)
{
	const char *program = build_path(name);
	const char *kinds =
		must("bfuzz run -o out -s 1 -E %d -- '%s' >log\n"
	             "for f in out/default/queue/*; do '%s' --kinds <$f; done | sort -u | wc -l",
	             runs, program, program);
	return strtol(kinds, NULL, 10);
}

/* Every frame that is added or resized spoils the size in the header. */
Test(observed, a_field_that_holds_the_size_of_the_input_is_mended)
{
	cr_expect_geq(count_kinds_found("bench/ferry", 300000), 4);
}

/* Its lengths are aligned, count their own header and stand twice, and a table of functions holds
 * its kinds of record. */
Test(observed, records_grow_between_two_copies_of_their_length)
{
	cr_expect_geq(count_kinds_found("bench/kiln", 150000), 5);
}

Test(observed, a_black_box_gets_nowhere_there_and_shows_no_blocks)
{
	shell("bfuzz run -o out -s 1 -E 20000 --black-box -- '%s'", sealed());
	cr_expect_eq(stat_of("out/default", "valid_inputs"), 0);
	cr_expect_eq(stat_of("out/default", "blocks_any"), 0);
	cr_expect_eq(stat_of("out/default", "rejected_count"), 0);
}

Test(observed, numbers_in_a_message_pass_a_sum_in_a_black_box)
{
	must("bfuzz run -o out -s 1 -E 40000 --black-box -- '%s' --loud", sealed());
	struct bytes_list queue = numbered_files_in("out/default/queue");
	cr_assert_gt(queue.count, 0);
	must("for f in out/default/queue/*; do '%s' --loud <$f; done", sealed());
	bytes_list_finish(&queue);
}

Test(observed, readelf_accepts_files_made_from_nothing)
{
	need_program("readelf");
	must("bfuzz run -o out -s 1 -E 40000 -- readelf -a @@");
	cr_expect_gt(stat_of("out/default", "blocks_valid"), 500);
	must("grep -laP '^\\x7fELF' out/default/queue/* | tail -1 | xargs readelf -h | grep -q "
	     "Magic");
}

Test(observed, keywords_that_a_name_is_compared_with_become_tokens_at_once)
{
	must("bfuzz run -o out -s 1 -E 8000 --guard none -- /usr/bin/python3 -I -S -c "
	     "'import ast,sys;ast.parse(sys.stdin.buffer.read())'");
	must("for word in elif del; do grep -q \\\"$word\\\" out/default/tokens.dict; done");
}

Test(observed, pieces_that_a_text_parser_matches_stay_out_of_the_dictionary)
{
	need_program("luac5.4");
	must("bfuzz run -o out -s 1 -E 30000 --guard none -- luac5.4 -p @@");
	expect_phrase(read_text("out/default/tokens.dict"), "\"elseif\"");
	cr_expect_str_empty(
		must("sed -E '/^#/d; /^\"([a-z]+|[[:punct:]]{2,4})\"$/d' out/default/tokens.dict"));
}

Test(observed, the_same_seed_and_runs_give_the_same_inputs)
{
	must("for out in a b; do\n"
	     "  bfuzz run -o $out -s 7 -E 60000 -- '%s'\n"
	     "  cat $out/default/queue/* $out/default/rejected/* >$out.kept\n"
	     "  sed 's/.*\"input\"//' $out/default/valid.jsonl >>$out.kept\n"
	     "done; cmp a.kept b.kept",
	     build_path("subjects/tinyc"));
}

Test(observed, the_queue_reaches_every_valid_block_and_a_resumption_adds_no_copies)
{
	must("bfuzz run -o out -s 1 -E 100000 -- tinyc");
	uint64_t blocks = stat_of("out/default", "blocks_valid");
	uint64_t queued = stat_of("out/default", "corpus_count");
	const char *reached = must("bfuzz coverage out/default/queue -- tinyc | "
	                           "sed -n 's/^blocks_valid *: //p'");
	cr_expect_eq(strtoull(reached, NULL, 10), blocks);
	cr_expect_lt(queued, 200);
	must("bfuzz run -o out -s 1 -E 5000 -j 2 -- tinyc");
	cr_expect_geq(stat_of("out/default", "blocks_valid"), blocks);
	cr_expect_leq(stat_of("out/default", "corpus_count"), queued + queued / 4);
}

Test(observed, saved_inputs_keep_to_the_prefix_the_alphabet_and_the_length)
{
	must("bfuzz run -o out -s 1 -E 20000 --prefix '[' --alphabet 'chars:[]1,' --max-len 12 -- "
	     "json");
	cr_expect_gt(stat_of("out/default", "corpus_count"), 1);
	must("for f in out/default/queue/* out/default/rejected/*; do\n"
	     "  grep -aqzxE '\\[[][1,]{0,11}' $f\n"
	     "done");
}

#endif

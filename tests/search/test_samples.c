/* Campaigns that are given the user's own files. */
#include "tests/campaign/shell.h"

/* A valid program of 100 KB, and a second folder with a short one. */
static void write_samples(void)
{
	need_program("luac5.4");
	must("mkdir long short; seq -f 'total = total + %%g -- and so the sum goes on, by one more "
	     "each time' 1500 >long/sum.lua\n"
	     "test $(wc -c <long/sum.lua) -gt 100000; echo 'local t = { 1, 2 }  -- two' "
	     ">short/t.lua");
}

static void expect_whole_and_mutated(const char *mode)
{
	write_samples();
	must("bfuzz run -o out -s 1 -E 12000 -i long -i short %s -- luac5.4 -p @@", mode);
	struct bytes_list queue = numbered_files_in("out/default/queue");
	struct bytes_list valid = valid_inputs_of("out/default");
	struct bytes sample = bytes_of_string(read_text("long/sum.lua"));
	cr_expect(list_has(&queue, (const char *)sample.data));
	cr_expect(list_has(&queue, read_text("short/t.lua")));
	size_t mutants = 0;
	for (size_t i = 0; i < valid.count; i++)
		mutants += valid.items[i].size >= sample.size && /* so it is no cut */
		           bytes_common_start(valid.items[i], sample) < sample.size;
	cr_expect_gt(mutants, 0);
	bytes_list_finish(&queue);
	bytes_list_finish(&valid);
}

Test(samples, are_kept_whole_and_mutated_in_place)
{
	expect_whole_and_mutated("");
}

Test(samples, so_they_are_in_a_black_box)
{
	expect_whole_and_mutated("--black-box");
}

Test(samples, a_resumed_campaign_still_has_them)
{
	write_samples();
	must("bfuzz run -o out -s 1 -E 500 -i long -- luac5.4 -p @@");
	expect_phrase(must("bfuzz run -o out -s 1 -E 100 -- luac5.4 -p @@ 2>&1"),
	              "length limit: 207,786 bytes");
}

Test(samples, a_given_length_limit_rules)
{
	write_samples();
	const char *said =
		must("bfuzz run -o out -s 1 -E 2000 -i long --max-len 500 -- luac5.4 -p @@ 2>&1");
	expect_phrase(said, " is left out: its 103,893 bytes are over --max-len");
	cr_expect_gt(stat_of("out/default", "corpus_count"), 0);
	cr_expect_str_empty(must("find out/default/queue -size +500c -type f"));
}

Test(samples, those_that_are_rejected_or_left_out_are_named_with_the_reason)
{
	must("mkdir in; printf '[1]' >in/a; printf '[1,,]' >in/b; printf '[2]' >in/c");
	const char *said =
		must("bfuzz run -o out -s 1 -E 100 -i in --adapter exit --alphabet 'chars:[1,]' -- "
	             "sh -c '! grep -q ,, $0 || { printf \"\\033[1mno value\\n\" >&2; exit 3; }' "
	             "@@ 2>&1");
	expect_phrase(said,
	              "sample in/b is rejected: it got exit status 3 and \"\\x1b[1mno value\"");
	expect_phrase(said,
	              "sample in/c is left out: its byte 0x32 at offset 1 is not in --alphabet");
	expect_phrase(said, "samples: 1 valid, 1 rejected, 1 left out");
	expect_phrase(
		must("mkdir rc; echo 1 >rc/.apprc; bfuzz probe --adapter exit -i rc -- cat 2>&1"),
		"warning: rc holds no sample");
}

#ifdef __x86_64__

Test(samples, a_long_and_dull_one_does_not_stall_the_search)
{
	write_samples();
	must("bfuzz run -o with -s 1 -E 20000 -i long -- luac5.4 -p @@\n"
	     "bfuzz run -o without -s 1 -E 20000 -- luac5.4 -p @@");
	/* Seeds alone make a difference of 5% in so few runs. */
	cr_expect_geq(stat_of("with/default", "blocks_valid") * 100,
	              stat_of("without/default", "blocks_valid") * 90);
}

/* Nearly every cut of it shows something new, which is to be trimmed in turn. */
Test(samples, nor_does_a_varied_one)
{
	need_program("luac5.4");
	must("bfuzz run -o first -s 1 -E 12000 -- luac5.4 -p @@; mkdir in\n"
	     "for f in first/default/queue/*; do\n"
	     "  { echo do; cat $f; echo; echo 'end -- and so on, at some length'; } >part\n"
	     "  if luac5.4 -p part; then cat part >>in/all.lua; fi\n"
	     "done\n"
	     "bfuzz run -o out -s 1 -E 12000 -i in -- luac5.4 -p @@");
	cr_expect_str_neq(must("sed '/^#/d' out/default/tokens.dict"), "");
}

#endif

/* Blocks as the user sees them: `bfuzz coverage`, and a campaign's figures, report and merge. */
#include "campaign/store/block_figures.h"
#include "campaign/ui/screen.h"
#include "tests/campaign/shell.h"

/* Each letter enters a function of its own, and only the capitals are rejected. */
static void make_letters(void)
{
	need_program("cc");
	must("cat >letters.c <<'END'\n"
	     "#include <stdio.h>\n"
	     "volatile int x;\n"
	     "int on_a(void) { return 0; }\n"
	     "int on_b(void) { return 0; }\n"
	     "int on_r(void) { return 1; }\n"
	     "int on_c(void) { return *(volatile int *)0; }\n"
	     "int odd(void) { if (x) x++; if (x) x++; if (x) x++; if (x) x++; return x; }\n"
	     "int main(void) {\n"
	     "  int c = x ? odd() : getchar();\n"
	     "  return c == 'a' ? on_a() : c == 'b' ? on_b() : c == 'R' ? on_r()\n"
	     "       : c == 'C' ? on_c() : 1;\n"
	     "}\n"
	     "END\n"
	     "cc -O0 letters.c -o letters; objcopy --redefine-sym odd=$'<b>o d\\033d' letters\n"
	     "mkdir in; printf a >in/1; printf aa >in/2; printf R >in/3; printf C >in/4");
}

static uint64_t figure_of(const char *output, const char *key)
{
	struct bytes value;
	cr_assert(stats_find_value(bytes_of_string(output), key, &value), "no %s in:\n%s", key,
	          output);
	return strtoull((const char *)value.data, NULL, 10);
}

Test(coverage, counts_the_files_alone_and_keeps_valid_ones_apart)
{
	make_letters();
	/* Inference tries every letter, and must leave no mark. */
	const char *output = must("bfuzz coverage in -- ./letters | tee table");
	cr_expect_eq(figure_of(output, "inputs"), 4);
	cr_expect_eq(figure_of(output, "inputs_valid"), 2);
	cr_expect_eq(figure_of(output, "inputs_adding"), 1);
	cr_expect_eq(figure_of(output, "inputs_crashing"), 1);
	cr_expect_gt(figure_of(output, "valid_beyond_empty"), 0);
	cr_expect_gt(figure_of(output, "any_beyond_empty"),
	             figure_of(output, "valid_beyond_empty"));
	cr_expect_str_eq(must("awk '$6 ~ /^on_/ { print $1, $2, $3, $6 }' table"),
	                 "function 1 1 on_a\nfunction 0 1 on_r\nfunction 0 1 on_c\n"
	                 "unentered 0 0 on_b\n");
	cr_expect_str_eq(must("awk '$1 == \"unentered\" { print $6; exit }' table"),
	                 "<b>o\\x20d\\x1bd\n");
	must("bfuzz coverage --adapter exit --executor fork in/* -- ./letters | diff table -");
}

Test(coverage, a_campaign_stands_for_its_queue_rejected_inputs_and_adapter)
{
	make_letters();
	must("mkdir -p out/one/{queue/.state,rejected,crashes} none; touch out/one/fuzzer_stats\n"
	     "cp in/1 out/one/queue; cp in/3 out/one/rejected; cp in/4 out/one/crashes\n"
	     "cp in/4 out/one/queue/.state; cp in/4 out\n"
	     "printf 'format = 1\\n[complete]\\nstatus = 0-1\\n[incorrect]\\n' >out/one/adapter");
	const char *output = must("bfuzz coverage out -- ./letters");
	cr_expect_eq(figure_of(output, "inputs"), 2);
	cr_expect_eq(figure_of(output, "inputs_valid"), 2);
	output = must("bfuzz coverage --adapter exit out/one -- ./letters");
	cr_expect_eq(figure_of(output, "inputs_valid"), 1);
	output = must("bfuzz coverage --adapter exit none -- ./letters");
	cr_expect_eq(figure_of(output, "blocks_valid") + figure_of(output, "any_beyond_empty"), 0);
}

Test(coverage, refuses_what_it_cannot_count)
{
	must("mkdir in; echo 'emit 1;' >one; truncate -s 2M in/huge; mkfifo pipe");
	expect_refusal("bfuzz coverage gone -- planted", 1, "cannot read gone");
	expect_refusal("bfuzz coverage pipe -- planted", 1, "neither a regular file");
	expect_refusal("bfuzz coverage in -- planted", 1, "in/huge is over the limit");
	expect_refusal("bfuzz coverage -- planted", 2, "no path");
	expect_refusal(
		"bfuzz coverage --adapter exit --observe planted --observe libnone one -- planted",
		1, "'libnone' matches no file");
	expect_refusal("bfuzz coverage --adapter exit --executor spawn one -- planted", 1,
	               "cannot be observed");
	must("bfuzz coverage --adapter exit --executor spawn one -- planted 2>&1 | grep fork "
	     ">why\n"
	     "! grep 'going on' why");
}

Test(blocks, are_shown_saved_and_reported)
{
	make_letters();
	const char *output = must("rm in/4; bfuzz run -o out -s 1 -E 1000 -i in -- ./letters 2>&1");
	expect_phrase(output, " rejected kept, blocks: ");
	expect_phrase(output, " blocks, valid inputs reach ");
	expect_phrase(output, "out/default/rejected/");
	uint64_t valid = stat_of("out/default", "blocks_valid");
	cr_expect(0 < valid && valid < stat_of("out/default", "blocks_any"));
	cr_expect_eq(figure_of(read_text("out/default/block_summary"), "blocks_valid"), valid);
	must("share=$(awk '$1 == \"bitmap_cvg\" { print $3 }' out/default/fuzzer_stats)\n"
	     "test $share != 0.00%%; tail -1 out/default/plot_data | grep -F \", $share,\"");
	const char *page = must("bfuzz report -o - out");
	expect_phrase(page, "Blocks that valid inputs reach");
	expect_phrase(page, "/letters</code>");
	expect_phrase(page, "<code>&#60;b&#62;o\\x20d\\x1bd</code>");
}

Test(blocks, are_not_mentioned_where_none_are_seen)
{
	must("bfuzz run -o out -S box -s 1 -E 3000 --black-box -- planted --sound >log 2>&1\n"
	     "bfuzz run -o out -S spawn -E 50 --adapter exit --executor spawn -- planted >>log || "
	     ":\n"
	     "bfuzz report -o - out >>log; test -z \"$(grep -iE 'blocks|rejected/' log)\"\n"
	     "test $(grep -hE '^blocks_.*: 0$' out/*/fuzzer_stats | wc -l) = 6\n"
	     "test -z \"$(find out -name '*block*')\"");
}

Test(blocks, never_fall_at_a_resume_and_outlast_a_black_box)
{
	must("bfuzz run -o out -s 1 -E 5000 -- planted --sound\n"
	     "figures() { grep ^blocks_ out/default/fuzzer_stats; cat out/default/block_summary; "
	     "}\n"
	     "figures >before; bfuzz run -o out -E 100 --black-box -- planted --sound >log 2>&1\n"
	     "figures | diff before -; test -z \"$(grep blocks log)\"\n"
	     "bfuzz run -o out -E 1 -- planted --sound\n"
	     "for column in 2 3; do grep -v '#' out/default/plot_blocks | cut -d, -f$column | sort "
	     "-nc; done");
}

Test(blocks, of_other_code_take_over_once_the_replay_has_had_its_time)
{
	struct block_counts stored = { .valid = 50, .any = 60, .total = 100 };
	struct block_counts narrower = { .valid = 5, .any = 6, .total = 10 };
	struct block_counts mixed = { .valid = 49, .any = 70, .total = 100 };
	struct stats stats = { 0 };
	cr_expect_not(block_figures_combine(&stats, stored, narrower, true));
	cr_expect_eq(stats.blocks_total, 100);
	cr_expect(block_figures_combine(&stats, stored, narrower, false));
	cr_expect_eq(stats.blocks_total, 10);
	cr_expect(block_figures_combine(&stats, stored, mixed, false));
	cr_expect(stats.blocks_valid == 50 && stats.blocks_any == 70);
}

Test(blocks, and_rejected_inputs_are_merged)
{
	must("for seed in 1 2; do bfuzz run -o $seed -s $seed -E ${seed}000 -- planted --sound; "
	     "done\n"
	     "bfuzz merge -o all 1 2; cp -r all first; bfuzz merge -o all 2 1\n"
	     "diff -r -x fuzzer_stats first all; bfuzz report -o - all | grep '/planted</code>'\n"
	     "sums() { find \"$@\" -type f -exec md5sum {} + | cut -c-32 | sort -u; }\n"
	     "diff <(sums [12]/default/rejected) <(sums all/default/rejected)");
	cr_expect_gt(stat_of("all/default", "rejected_count"), 0);
	cr_expect_eq(
		stat_of("all/default", "blocks_any"),
		size_max(stat_of("1/default", "blocks_any"), stat_of("2/default", "blocks_any")));
}

Test(blocks, are_on_the_screen)
{
	struct status status = {
		.folder = "out",
		.stats = { .blocks_valid = 1234, .blocks_any = 2500, .blocks_total = 10000 }
	};
	struct buffer text = { 0 };
	screen_print(&status, (struct screen_shape){ 80, 24, false }, &text);
	expect_phrase(buffer_string(&text), "valid blocks 1,234");
	expect_phrase(buffer_string(&text), "10,000 (25.0% hit)");
	buffer_finish(&text);
}

/* Each mistake gets one message that names it, and a status that is not zero. */
#include "base/alloc.h"
#include "tests/campaign/shell.h"

Test(bad_input, a_wrong_command_line_is_one_line_and_touches_nothing)
{
	static const char *const cases[][2] = {
		{ "bfuzz rnu", "unknown command 'rnu'" },
		{ "bfuzz -o out -- planted", "as in `bfuzz run -o" },
		{ "bfuzz run -- planted", "-o DIR" },
		{ "bfuzz run -o out", "put its command after --" },
		{ "bfuzz run -o -- planted", "-o needs a value" },
		{ "bfuzz run -o out --frob -- planted", "unknown option --frob" },
		{ "bfuzz run -o out --no-screen=1 -- planted", "takes no value" },
		{ "bfuzz run -o out -V 10s -- planted",
		  "-V '10s': expected a whole number of seconds" },
		{ "bfuzz run -o out -E -5 -- planted", "-E '-5'" },
		{ "bfuzz run -o out -s 99999999999999999999 -- planted", "whole number" },
		{ "bfuzz run -o out -t 2 -- planted", "milliseconds from 5" },
		{ "bfuzz run -o out -m 3 -- planted", "under 5M" },
		{ "bfuzz run -o out -j 0 -- planted", "from 1 to 256" },
		{ "bfuzz run -o out -S ../up -- planted", "letters, digits" },
		{ "bfuzz run -o out --disk-cap 9999999999T -- planted", "512k, 200M or 2G" },
		{ "bfuzz run -o out --executor=fast -- planted",
		  "auto, persistent, fork or spawn" },
		{ "bfuzz run -o out --alphabet chars: -- planted", "the characters to use" },
		{ "bfuzz run -o out -i absent -- planted", "cannot read absent" },
		{ "bfuzz run -o out -x /dev/zero -- planted", "over the limit of 4194304 bytes" },
		{ "truncate -s 2M big; bfuzz run -o out -i big -- planted",
		  "over the limit of 1048576" },
		{ "bfuzz check -- planted", "no file was given" },
		{ "bfuzz check -j 2 file -- planted", "not an option of `bfuzz check`" },
		{ "bfuzz report a b", "one too many" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		expect_refusal(cases[i][0], 2, cases[i][1]);
		const char *message = read_text(".err");
		cr_expect_str_eq(strchr(message, '\n'), "\n", "%s", message);
	}
	must("test ! -e out");
}

Test(bad_input, what_cannot_start_leaves_no_folder)
{
	expect_refusal("bfuzz run -o out -- no-such-program", 1, "no-such-program");
	expect_refusal("echo text >plain; bfuzz run -o out -- ./plain", 1, "./plain");
	expect_refusal("bfuzz run -o out -- true", 1, "never reads its input");
	expect_refusal("bfuzz run -o out --adapter absent -- planted", 1, "absent");
	expect_refusal("printf 'format = 1\\nnonsense\\n' >rules\n"
	               "bfuzz run -o out --adapter rules -- planted",
	               1, "rules:2");
	expect_refusal("bfuzz run -o out --disable-moves dance -- planted", 1, "dance");
	expect_refusal("bfuzz run -o out --prefix abc --max-len 2 -- planted", 1, "prefix");
	must("test ! -e out");
}

Test(bad_input, an_unusable_folder_is_named)
{
	expect_refusal("touch file; bfuzz run -o file/out -- planted", 1,
	               "folder that you can write to");
	expect_refusal(
		"mkdir -p own/default; echo mine >own/default/notes; bfuzz run -o own -- planted",
		1, "not a bfuzz campaign");
	cr_expect_str_eq(must("ls -A own/default"), "notes\n");
	expect_refusal("bfuzz report own", 1, "holds no bfuzz campaign");
	expect_refusal("bfuzz merge -o all absent", 1, "cannot list absent");
	expect_refusal("bfuzz check absent -- planted", 1, "cannot open absent");
}

Test(bad_input, a_target_that_rejects_everything_is_quoted)
{
	need_program("mawk");
	expect_refusal("bfuzz run -o out -E 1000 -- mawk 'END { exit 5 }'", 3,
	               "rejects everything alike, with exit status 5 and no output");
}

Test(bad_input, so_is_one_that_always_stops_reading_at_the_same_byte)
{
	expect_refusal("cc -xc -o sniff - <<<'int getchar(void); int main(void) { getchar(); "
	               "return 1; }'\n"
	               "bfuzz run -o out -s 1 -E 2000 -- ./sniff",
	               3, "rejects everything alike, with exit status 1");
}

Test(bad_input, help_covers_every_command)
{
	must("for command in $(bfuzz --help | sed -n 's/^  \\([a-z]*\\)  *[A-Z].*/\\1/p'); do\n"
	     "  bfuzz $command --help >text; grep -q \"^usage: bfuzz $command \" text\n"
	     "  test $(wc -L <text) -le 80; echo $command >>seen\n"
	     "done; grep -qx run seen; grep -qx merge seen");
}

Test(bad_input, a_dictionarys_bad_entries_get_a_warning_each_and_the_rest_is_used)
{
	sandbox_write("d", bytes_of_string("\"a\"\n\"open\nbare\n\"\\pb\"\n\"\\143\" # Uses: 3\n"));
	const char *tokens =
		must("mkdir folder; printf z >folder/z; seq 100 >folder/long\n"
	             "bfuzz enumerate --max-len 2 --adapter exit -x d -x folder -- cat 2>log |\n"
	             "cut -d '\"' -f 8 | grep -v '^[acz][acz]$' | LC_ALL=C sort | xargs");
	cr_expect_str_eq(tokens, "a c pb z\n");
	cr_expect_str_eq(must("grep -o 'warning: [a-z/:0-9]*' log | cut -c 10- | xargs"),
	                 "d:2: d:3: d:4: folder/long\n");
	expect_phrase(must("echo bare >d; bfuzz run -o out -E 1 -x d -- planted 2>&1"),
	              "warning: d:1:");
	expect_phrase(must(": >d; bfuzz enumerate --max-len 1 --adapter exit -x d -- planted 2>&1"),
	              "warning: d gives no token");
}

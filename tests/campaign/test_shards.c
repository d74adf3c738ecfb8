/* bfuzz-shards on other machines. Those are folders, behind a stand-in for ssh. */
#include "tests/campaign/shell.h"

#define SHARDS "HOME=$PWD PATH=$PWD/bin:$PATH $BFUZZ_SOURCE_DIR/fuzzer/cli/bfuzz-shards "

static void set_up_hosts(void)
{
	need_program("parallel");
	need_program("rsync");
	must("mkdir -p bin hosts/alpha hosts/beta; printf '#!/bin/sh\\necho 1\\n' >bin/nproc; "
	     "chmod +x bin/nproc");
	sandbox_write_script("bin/ssh", "#!/bin/bash\n"
	                                "while [[ $1 == -* ]]; do shift; done\n"
	                                "cd \"${0%/*}/../hosts/$1\" || exit 255\n"
	                                "shift; [[ $1 == -- ]] && shift\n"
	                                "HOME=$PWD exec env -u SHELL sh -c \"$*\"\n");
}

Test(shards, named_files_are_sent_and_no_host_overwrites_anothers_results)
{
	set_up_hosts();
	must("cp $(type -P planted) parser; mkdir 'my seeds'; printf 'emit 271828;' >'my seeds/a'\n"
	     "echo '\"emit\"' >tokens; echo private >unnamed\n"
	     "shard() { " SHARDS
	     "out 1 -S 1/$1 -- -E 300 \"--input=$2\" -x tokens@1 -- ./parser --sound; }\n"
	     "shard alpha 'my seeds' 2>log; test ! -e hosts/alpha/unnamed\n"
	     "if grep outnumber log; then false; fi\n"
	     "grep -q 271828 out/shards/shard-1/valid.jsonl; cp -r out/shards/shard-1 first\n"
	     "printf 'emit 314159;' >other; shard beta other; diff -r first out/shards/shard-1\n"
	     "grep -q 314159 out/shards/shard-1.beta.*/valid.jsonl\n"
	     "printf 'emit 161803;' >third; shard alpha third\n"
	     "grep -q 161803 out/shards/shard-1/valid.jsonl; test $(ls out/shards | wc -l) = 2\n"
	     "for n in 271828 314159 161803; do grep -q $n out/merged/default/valid.jsonl; done");
}

Test(shards, more_shards_than_cores_draw_a_warning)
{
	set_up_hosts();
	const char *warnings = shell(SHARDS "out 2 --dry-run -- -- planted").err;
	expect_phrase(warnings, "2 shards outnumber the 1 cores");
	cr_expect_null(strstr(warnings, "parallel: Warning"));
	expect_phrase(shell(SHARDS "out 3 -S 4/alpha,4/beta -- --no-such-option -- planted").err,
	              "3 shards outnumber the 2 cores");
}

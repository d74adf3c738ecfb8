/* From a clone, through a release archive, to an installed bfuzz with the sources gone. */
#include "tests/campaign/shell.h"

Test(install, works_from_a_prefix_with_a_space_and_no_checkout)
{
	need_program("git");
	need_program("meson");
	/* The repository is made of the working files, so that uncommitted changes are tested too.
	 */
	if (shell("test -e $BFUZZ_SOURCE_DIR/.git").status != 0)
		cr_skip_test("needs a git checkout");
	sandbox_write_script("cc",
	                     "#!/bin/sh\n"
	                     "for word; do [ \"$last\" = -o ] && object=$word; last=$word; done\n"
	                     "[ -f \"${0%/*}/objects/$object\" ] && exec cp "
	                     "\"${0%/*}/objects/$object\" \"$object\"\n"
	                     "exec cc \"$@\"\n");
	must("export GIT_CONFIG_GLOBAL=$PWD/config\n"
	     "printf '[user]\\nname=test\\nemail=test@example.invalid\\n[safe]\\ndirectory=*\\n' "
	     ">config\n"
	     "git init -q --bare origin; export GIT_DIR=$PWD/origin\n"
	     "git --work-tree $BFUZZ_SOURCE_DIR add -A; git --work-tree $BFUZZ_SOURCE_DIR commit "
	     "-qm all\n"
	     "unset GIT_DIR; git clone -q file://$PWD/origin clone\n"
	     "quick='-Doptimization=0 -Ddebug=false -Dtests=disabled -Dsubjects=disabled'\n"
	     "meson setup clone/build clone $quick; meson dist -C clone/build --no-tests --formats "
	     "gztar\n"
	     "mkdir release; tar -xf clone/build/meson-dist/*.tar.gz -C release --strip-components "
	     "1\n"
	     /* With the same files in both, one build stands for the two. */
	     "diff -r -x .git -x build clone release\n"
	     "CC=$PWD/cc meson setup release/build release $quick --prefix \"$PWD/a prefix\" "
	     "--libdir lib\n"
	     "/usr/bin/python3 $BFUZZ_SOURCE_DIR/tests/campaign/reuse_objects.py $BFUZZ_BUILD_DIR "
	     "release/build objects\n"
	     "meson install -C release/build; rm -rf origin clone release objects");

	struct shell_result run =
		shell("'a prefix/bin/bfuzz' run -o out -s 1 -E 200 --executor fork "
	              "--adapter 'a prefix/share/bfuzz/adapters/hello.adapter' "
	              "--strategy paper --prefix HELL -- hello");
	cr_assert_eq(run.status, 0, "%s", run.err);
	expect_phrase(read_text("out/default/valid.jsonl"), "HELLO");

	must("'a prefix/bin/bfuzz' run -o static -s 1 -E 500 --executor fork -- "
	     "$BFUZZ_BUILD_DIR/tests/targets/reader_static read");

	must("cd 'a prefix'; bash -n share/bash-completion/completions/bfuzz\n"
	     "grep -q 'fail.-on.-findings' share/man/man1/bfuzz.1\n"
	     "test -z \"$(nm -D --defined-only lib/libbfuzz.so | grep -v ' bfuzz_')\"\n"
	     "flags=$(PKG_CONFIG_PATH=$PWD/lib/pkgconfig pkg-config --cflags --libs bfuzz)\n"
	     "eval cc -Wall -Werror share/doc/bfuzz/example.c $flags -pthread -o ../example\n"
	     "LD_LIBRARY_PATH=$PWD/lib ../example | grep -q ';$'");
}

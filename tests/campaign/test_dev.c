/* The script that installs, builds and tests. */
#include "tests/campaign/shell.h"

Test(dev, an_old_meson_is_named_before_anything_is_built)
{
	must("mkdir bin; cp $BFUZZ_SOURCE_DIR/{dev,meson.build} .");
	sandbox_write_script("bin/dpkg-query", "#!/bin/sh\necho install ok installed\n");
	sandbox_write_script("bin/meson", "#!/bin/sh\necho $1 >>calls; echo $VERSION\n");
	expect_refusal("VERSION=0.61.2 PATH=$PWD/bin:$PATH ./dev build", 1,
	               "or later, and this machine has 0.61.2");
	cr_expect_str_eq(read_text("calls"), "--version\n");
	must("VERSION=1.10.0 PATH=$PWD/bin:$PATH ./dev build; grep -qx compile calls");
}

/* Each release of Debian has other versions of these, under names with the version in them. */
Test(dev, no_package_is_tied_to_one_version_of_a_compiler)
{
	must("grep -q ' libclang-rt' $BFUZZ_SOURCE_DIR/dev\n"
	     "! grep -E '(clang|llvm|gcc|g\\+\\+|san)[a-z-]*-?[0-9]+|python3\\.[0-9]' "
	     "$BFUZZ_SOURCE_DIR/dev");
}

/* bfuzz repair, on real programs. */
#include "tests/campaign/shell.h"

#define REPAIR_JSON "bfuzz repair --executor fork --adapter json "

Test(repair, mends_json_and_lists_the_changes_as_plain_text)
{
	need_program("json_verify");
	const char *said = must(
		"printf '{\"a\": [1, 2, 3],\\n \"b\": [tr\\033e, 6], \"c\": [{\"d\": \"cut sh' >f\n"
		"cp f before; bfuzz repair f -- json_verify 2>&1; cmp f before");
	cr_expect_str_eq(read_text("f.repaired"),
	                 "{\"a\": [1, 2, 3],\n \"b\": [true, 6], \"c\": [{\"d\": \"cut sh\"}]}");
	expect_phrase(said, "byte 26, line 2: replaced `\\x1b` with `u`");
	expect_phrase(said, "byte 53, line 2: inserted `\"}]}`");
	expect_phrase(said, "kept 52 of 53 bytes, with 2 changes");
	expect_phrase(
		must("bfuzz repair -o - f.repaired -- json_verify 2>&1 >same; cmp same f.repaired"),
		"valid as it is");
}

Test(repair, closes_xml_and_lua)
{
	need_program("xmllint");
	need_program("luac5.4");
	cr_expect_str_eq(must("printf '<top><a>x</a><b-c n=\"1\"><!-- cut' >f; bfuzz repair -o - f "
	                      "-- xmllint --noout @@"),
	                 "<top><a>x</a><b-c n=\"1\"><!-- cut--></b-c></top>");
	must("printf 'for i = 1, 2 do\\n if i then\\n  print({ \"cut' >f\n"
	     "bfuzz repair f -- luac5.4 -p @@; luac5.4 -p f.repaired; cmp -n $(wc -c <f) f "
	     "f.repaired");
}

Test(repair, restores_the_crcs_of_a_png)
{
	need_program("pngcheck");
	must("/usr/bin/python3 - <<'END'\n"
	     "import random, struct, zlib\n"
	     "random.seed(1)\n"
	     "rows = b''.join(b'\\0' + bytes(random.choices(range(9), k=90)) for _ in range(90))\n"
	     "chunks = b'IHDR' + struct.pack('>IIB4x', 90, 90, 8), b'IDAT' + zlib.compress(rows), "
	     "b'IEND'\n"
	     "for name, flip in ('sound', 0), ('f', 0x10203040):\n"
	     "    open(name, 'wb').write(b'\\x89PNG\\r\\n\\x1a\\n' + b''.join(\n"
	     "        struct.pack('>I', len(c) - 4) + c + struct.pack('>I', zlib.crc32(c) ^ flip) "
	     "for c in chunks))\n"
	     "END\n"
	     "bfuzz repair f -- pngcheck @@; cmp f.repaired sound");
}

Test(repair, never_overwrites_the_original)
{
	must("printf '[1, 2' >f; ln f hard; ln -s f soft; ln -s f f.repaired");
	expect_refusal(REPAIR_JSON "-o ./f f -- json", 1, "never overwritten");
	expect_refusal(REPAIR_JSON "-o hard f -- json", 1, "never overwritten");
	expect_refusal(REPAIR_JSON "-o f soft -- json", 1, "never overwritten");
	expect_refusal(REPAIR_JSON "f -- json", 1, "never overwritten");
	expect_refusal(REPAIR_JSON "-o - f -- json >>f", 1, "standard output is f itself");
	cr_expect_str_eq(read_text("f"), "[1, 2");
}

Test(repair, says_why_there_is_no_result_and_writes_none)
{
	expect_refusal("seq -s @ 500 >f; " REPAIR_JSON "-E 50 f -- json", 3,
	               "found no repair of f");
	expect_refusal("truncate -s 2M f; " REPAIR_JSON "f -- json", 1, "over the limit");
	expect_refusal(REPAIR_JSON "absent -- json", 1, "cannot open absent");
	must("test ! -e f.repaired");
}

Test(repair, a_result_that_cannot_be_written_is_refused_before_the_target_starts)
{
	must("printf '[1' >f; mkdir f.repaired");
	expect_refusal("bfuzz repair f -- ./absent", 1, "cannot write f.repaired: Is a directory");
	expect_refusal("bfuzz repair -o no/g f -- ./absent", 1, "cannot write no/g: No such file");
	expect_refusal("bfuzz minimize -o f/g f -- ./absent", 1,
	               "cannot write f/g: Not a directory");
}

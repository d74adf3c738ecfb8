/* Verdicts on real programs, with inferred and with built-in adapters. The inputs are
 * model-written, and whether each is valid follows from the language's definition. */
#include <criterion/criterion.h>

#include "base/ascii.h"
#include "base/escape.h"
#include "real_target.h"
#include "tests/support/sandbox.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct language {
	const char *const *valid;
	const char *const *unfinished;
	const char *const *dead;
};

static const struct language json = {
	LIST("{\"a b\": [1, -2.5e+3, true], \"c\": {\"d\": null}}",
	     "[\n \"x\\n\\u00e9\", [[]], {}\n]\n", "\"error\""),
	LIST("[", "[1,", "{\"a\"", "{\"a\":", "\"abc", "[-", "[1e", "[\"\\u0"),
	LIST("] ", "[1,] ", "[1 2 ", "{\"a\" 1 ", "{\"a\":1,} ", "[1}", "{, ", "[[1,\n2,\n}",
	     "[@ "),
};
static const struct language lua = {
	LIST("local t = { 1, 2.5e-3, a = \"x y\" }\nfor k, v in pairs(t) do print(k .. v) end\n",
	     "function f(a, ...) --[[ c ) ]] if a <= 1 then return [==[ s ]==] else goto e end "
	     "::e:: end"),
	LIST("x =", "if x then", "f(", "x = \"a", "--[[ a", "goto l", "x = 1e"),
	LIST(")", "x = )", "if x y ", "x = 1 end ", "f(1,)", "x = \"a\nb", "local 1 ",
	     "x = {\n1,\n)"),
};
static const struct language javascript = {
	LIST("var a = { b: [1, 2.5e-3, 'x y'] };\nfunction f(x) { /* c ) */ return x ? /a b/g : "
	     "-1; }",
	     "try { do { i++; } while (i < 3); } catch (e) { switch (e) { case 1: break; } }"),
	LIST("if (", "a =", "{", "'a", "/* a", "try {}", "a."),
	LIST(")", "a = )", "var 1 ", "if x ", "a b ", "f(1,)", "{\n]"),
};
/* Its errors come in a traceback, and a wrong token hides an earlier error of syntax. */
static const struct language python = {
	LIST("try:\n f(1, 'a b')\nexcept E:\n pass\n"),
	LIST("for a in", "f(1,", "try: 1\n", "'a"),
	LIST(")", "1 1 ", "if 1 1 ", "a = = 1 "),
};
static const struct language awk = {
	LIST("BEGIN { x[1] = \"a b\"; if (x[1] ~ /a b/) print 1.5, f(2) }\nfunction f(n) { return "
	     "n + 1 }\n",
	     "$1 > 2 {\n for (i = 0; i < 3; i++) { printf \"%d\", i }\n}"),
	LIST("{", "BEGIN", "{ if (1", "1 +", "{ \"a", "f(1)"),
	LIST(")", "{ )", "{ 1 + ; ", "BEGIN 1 ", "{ else ", "}", "{\n1 = 2 "),
};
static const struct language bc = {
	LIST("define f(x) {\n auto y\n y = x * 2.5 /* c ) */\n return (y)\n}\n",
	     "for (i = 0; i < 3; i++) { if (i == 1) \"a b\" }\n"),
	LIST("1 +", "{\n", "if (1) {", "/* a", "\"a", "1"),
	LIST(")", "1 + )", "1 +\n", "@", "if 1 ", "break\n", "{\n]"),
};
static const struct language sql = {
	LIST("create table t (a, b);\ninsert into t values (1.5, 'x y');\nselect a, \"b\" from t "
	     "where a in (1, 2) order by 1;",
	     "with c(n) as (select 1 union select 2) select case when n > 1 then 'error' end /* c "
	     ") */ from c;"),
	LIST("select", "select 1 +", "select (", "select 'a", "select x", "create table t ("),
	LIST(")", "select )", "select 1 1 ", "select from ", "select 1;\nselect );", "create 1 ",
	     "select x;\n"),
};
static const struct language dot = {
	LIST("digraph g {\n a -> b [label = \"x y\"]; /* c ] */\n subgraph { c; 1.5 }\n}\n",
	     "graph { 1a -- <b c> }"),
	LIST("graph", "graph {", "graph { a --", "graph { \"a", "graph { /* a", "graph { 1a"),
	LIST("]", "graph { ]", "graph a b ", "graph { a -> ", "graph { a [ = ", "x ",
	     "graph {\n a -- ;"),
};
static const struct language xml = {
	LIST("<?xml version=\"1.0\"?>\n<a b=\"c d\"><!-- e > --><f/>&amp;&#65;<![CDATA[ < "
	     "]]></a>\n",
	     "<!DOCTYPE a [<!ENTITY e \"x\">]><a>&e;<?p q?></a>"),
	LIST("", "<a", "<a>", "<a b=\"", "<!-- a", "<a></a"),
	LIST("x ", "<a></b>", "<a/><b>", "<a b>", "<a>&x;", "< ", "<a>\n<1"),
};
static const struct language shell = {
	LIST("if a | b; then\n c \"d $(e) f\" 'g h'\nfi\n",
	     "f() { for i in 1 2; do case $i in a) ${b:-c} ;; esac; done; }"),
	LIST("if", "a |", "\"a", "'a", "$(", "if a; then\n", "f() {"),
	LIST(")", "a | )", "fi ", "if then ", "a\n;;", "for 1 ", "( a; }\n"),
};
static const struct language tiny_c = {
	LIST("{ i = 1; while (i < 10) if (i - 3) i = i + 1; else do ; while (0); }"),
	LIST("", "whi", "{ a =", "if (1) ; el", "do ;"),
	LIST(")", "whx", "a = ;", ";;", "1 < 2 <", "do ; if"),
};
static const struct language invented = {
	LIST("vorp a = (1 + nuft b);\nblenth yarlo { skree a twibe 2; } ulmo { drazzle { } quon 1; "
	     "}"),
	LIST("", "vorp", "skree (1", "blenth 1 {"),
	LIST(")", "a ", "vorp 1 ", "skree ;", "skree 1; ulmo "),
};
static const struct language ini = {
	LIST("[a b]\nc = d ; e\nf: g\n"),
	LIST("[a", "a", "a = 1\nb"),
	LIST("a\nb", "[a\nb = 1\n"),
};
static const struct language csv = {
	LIST("a,\"b \"\" c\",1\n\"d\ne\",f\n"),
	LIST("\"a", "a,\"b\n"),
	LIST("a\"", "\"a\"b"),
};

static void expect_kind(struct real_target *target, struct bytes input, enum verdict_kind kind)
{
	enum verdict_kind given = real_target_judge(target, input).kind;
	struct buffer shown = { 0 };
	escape_for_display(&shown, input, 200);
	cr_expect_eq(given, kind, "%s: '%s' is %s, not %s", target->options.argv[0],
	             buffer_string(&shown), verdict_name(kind), verdict_name(given));
	buffer_finish(&shown);
}

/* Cuts that leave half a word or half an operator are left out: most lexers call those wrong. */
static bool is_between_tokens(struct bytes text, size_t cut)
{
	uint8_t before = text.data[cut - 1], after = text.data[cut];
	if (is_space(before) || is_space(after) || strchr("(){},;\"'", before))
		return true;
	return is_word_byte(before) != is_word_byte(after) && !strchr("$\\", before);
}

static void expect_viable_starts(struct real_target *target, struct bytes valid)
{
	for (size_t cut = 1; cut < valid.size; cut++) {
		if (!is_between_tokens(valid, cut))
			continue;
		cr_expect_neq(real_target_judge(target, bytes_slice(valid, 0, cut)).kind,
		              VERDICT_INCORRECT, "%s: '%.*s' can be completed",
		              target->options.argv[0], (int)cut, valid.data);
	}
}

/* The index of the error in `wrong` is checked too, unless that is NULL. */
static void check(const struct language *language, const char *adapter_name,
                  const char *const *argv, const char *wrong, size_t index)
{
	struct real_target target;
	real_target_init(&target, argv, adapter_name);
	cr_expect_leq(target.runs, 300, "%zu runs to infer", target.runs);
	if (wrong)
		cr_expect_eq(real_target_judge(&target, bytes_of_string(wrong)).index, index, "%s",
		             argv[0]);
	/* The first pass tests most inputs with junk; later ones rely on what was learned. */
	for (size_t pass = 0; pass < 3; pass++) {
		for (const char *const *text = language->unfinished; *text; text++)
			expect_kind(&target, bytes_of_string(*text), VERDICT_INCOMPLETE);
		for (const char *const *text = language->dead; *text; text++)
			expect_kind(&target, bytes_of_string(*text), VERDICT_INCORRECT);
		for (const char *const *text = language->valid; *text; text++) {
			expect_viable_starts(&target, bytes_of_string(*text));
			expect_kind(&target, bytes_of_string(*text), VERDICT_COMPLETE);
		}
	}
	real_target_finish(&target);
}

#define TEST_INFERRED(name, language, ...)                            \
	Test(inferred, name)                                          \
	{                                                             \
		check(&(language), NULL, LIST(__VA_ARGS__), NULL, 0); \
	}

/* Indexes are in bytes, whatever the program counts in. */
#define TEST_LOCATED(name, language, wrong, index, ...)                    \
	Test(inferred, name)                                               \
	{                                                                  \
		check(&(language), NULL, LIST(__VA_ARGS__), wrong, index); \
	}

#define TEST_BUILT_IN(name, language, ...)                             \
	Test(built_in, name)                                           \
	{                                                              \
		check(&(language), #name, LIST(__VA_ARGS__), NULL, 0); \
	}

TEST_INFERRED(json_verify, json, "json_verify")
TEST_LOCATED(jq, json, "[\"\xc3\xa9\",\n 1} ", 9, "jq", ".")
TEST_LOCATED(python, json, "[\"\xc3\xa9\", ] ", 7, "/usr/bin/python3", "-I", "-S", "-m",
             "json.tool")
TEST_LOCATED(python_ast, python, "a = 1 + * 2 ", 8, "/usr/bin/python3", "-I", "-S", "-c",
             "import ast,sys;ast.parse(sys.stdin.buffer.read())")
TEST_LOCATED(luac, lua, "f()\nx = ) \ng()", 8, "luac5.4", "-p", "@@")
TEST_INFERRED(mujs, javascript, build_path("subjects/mujs"))
TEST_INFERRED(mawk, awk, "mawk", "-W", "dump", "-f", "@@")
TEST_INFERRED(bc, bc, "bc", "-q", "-c", "@@")
TEST_LOCATED(sqlite, sql, "select (1), ) , (2)", 12, "sqlite3", "-safe", "-init", "/dev/null",
             "-batch", ":memory:")
TEST_INFERRED(nop, dot, "nop", "@@")
TEST_LOCATED(xmlwf, xml, "<a>\n\xc3\xa9\1 ", 6, "xmlwf", "@@")
TEST_INFERRED(dash, shell, "dash", "-n", "@@")
TEST_INFERRED(cjson, json, build_path("subjects/json"))
TEST_INFERRED(tinyc, tiny_c, build_path("subjects/tinyc"))
TEST_INFERRED(ini, ini, build_path("subjects/ini"))
TEST_INFERRED(csv, csv, build_path("subjects/csv"))
TEST_INFERRED(invented, invented, build_path("tests/subjects/invented"))
TEST_INFERRED(silent, invented, build_path("tests/subjects/invented"), "--silent")

TEST_BUILT_IN(yajl, json, "json_verify")
TEST_BUILT_IN(jq, json, "jq", ".")
TEST_BUILT_IN(lua, lua, "luac5.4", "-p", "@@")
TEST_BUILT_IN(mujs, javascript, build_path("subjects/mujs"))
TEST_BUILT_IN(json, json, build_path("subjects/json"))
TEST_BUILT_IN(tinyc, tiny_c, build_path("subjects/tinyc"), "@@")
TEST_BUILT_IN(exit, tiny_c, build_path("subjects/tinyc"))
TEST_BUILT_IN(ini, ini, build_path("subjects/ini"))
TEST_BUILT_IN(csv, csv, build_path("subjects/csv"))

/* Every start of the file is incomplete, and changing the byte at wrong_at makes it incorrect. */
static void check_binary(const char *const *argv, const char *adapter_name, struct bytes valid,
                         size_t wrong_at)
{
	struct real_target target;
	real_target_init(&target, argv, adapter_name);
	for (size_t cut = 1; cut < valid.size; cut++)
		expect_kind(&target, bytes_slice(valid, 0, cut), VERDICT_INCOMPLETE);
	expect_kind(&target, valid, VERDICT_COMPLETE);
	struct buffer spoiled = { 0 };
	buffer_append(&spoiled, valid);
	spoiled.data[wrong_at] ^= 0x55;
	expect_kind(&target, buffer_view(&spoiled), VERDICT_INCORRECT);
	buffer_finish(&spoiled);
	real_target_finish(&target);
}

#define BYTES(literal) ((struct bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })

Test(inferred, gzip)
{
	/* An extra field of 40 bytes, a name, and no data. */
	check_binary(LIST("gzip", "-t"), NULL,
	             BYTES("\x1f\x8b\x08\x0c\0\0\0\0\0\3\x28\0....................................."
	                   "...name\0\3\0\0\0\0\0\0\0\0\0"),
	             2);
}

Test(inferred, pngcheck)
{
	/* One grey pixel. */
	check_binary(LIST("pngcheck", "@@"), NULL,
	             BYTES("\211PNG\15\12\32\12"
	                   "\0\0\0\15IHDR\0\0\0\1\0\0\0\1\10\0\0\0\0\72\176\233U"
	                   "\0\0\0\12IDAT\170\234\143\150\0\0\0\202\0\201\167\315\162\266"
	                   "\0\0\0\0IEND\256B\140\202"),
	             13);
}

Test(inferred, jpeg)
{
	struct bytes image =
		BYTES("\xff\xd8\xff\xc0\0\x0b.........\xff\xda\0\x08......data\xff\0\xff\xd9");
	check_binary(LIST(build_path("subjects/jpeg")), NULL, image, 3);
	check_binary(LIST(build_path("subjects/jpeg")), "jpeg", image, 3);
}

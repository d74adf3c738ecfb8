/* Rule files, and what their rules make of given responses. */
#include <criterion/criterion.h>

#include "adapters/judge/judge.h"
#include "adapters/rules/rules.h"
#include "adapters/rules/shapes.h"
#include "base/alloc.h"
#include "base/rng.h"
#include "tests/support/sandbox.h"
#include "toy.h"

#define HEAD "format = 1\n[complete]\nstatus = 0\n"
#define NONE VERDICT_NO_INDEX

/* A target that gives one response to everything. */
struct scene {
	struct adapter *adapter;
	struct judge *judge;
	struct observation response;
	struct buffer last_input;
};

static bool replay(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                   struct observation *observations)
{
	(void)mode;
	struct scene *scene = context;
	cr_assert_leq(count, RUN_MAX_BATCH);
	for (size_t i = 0; i < count; i++)
		observations[i] = scene->response;
	scene->last_input.size = 0;
	buffer_append(&scene->last_input, inputs[count - 1]);
	return true;
}

static void scene_init(struct scene *scene, const char *rules)
{
	struct error err;
	bool is_name = !strchr(rules, '=');
	*scene = (struct scene){ .adapter = is_name ? adapter_load(rules, &err)
		                                    : adapter_parse(bytes_of_string(rules), "rules",
		                                                    &err) };
	cr_assert_not_null(scene->adapter, "%s", err.message);
	scene->judge = judge_create(scene->adapter, (struct runner){ replay, scene, "/run/42/in" });
}

static void scene_finish(struct scene *scene)
{
	judge_destroy(scene->judge);
	adapter_destroy(scene->adapter);
	buffer_finish(&scene->last_input);
}

static struct verdict respond(struct scene *scene, const char *input, int status, const char *out,
                              const char *err)
{
	scene->response = (struct observation){ .code = status,
		                                .out = bytes_of_string(out),
		                                .err = bytes_of_string(err) };
	return judge_bytes(scene->judge, bytes_of_string(input));
}

static uint64_t signature(struct scene *scene, const char *input, const char *message)
{
	return respond(scene, input, 1, "", message).signature;
}

Test(rules, every_built_in_adapter_is_its_file)
{
	size_t count = 0;
	for (const char *name; (name = adapter_builtin_name(count)); count++) {
		struct scene scene;
		scene_init(&scene, name);
		struct buffer text = { 0 }, path = { 0 };
		adapter_print(scene.adapter, &text);
		buffer_append_format(&path, "adapters/builtin/%s.adapter", name);
		cr_expect(bytes_equal(buffer_view(&text),
		                      sandbox_read(source_path(buffer_string(&path)))),
		          "%s", name);
		buffer_finish(&text);
		buffer_finish(&path);
		scene_finish(&scene);
	}
	cr_expect_eq(count, 12);
}

Test(rules, positions)
{
	static const struct {
		const char *rule, *input;
		int status;
		const char *message;
		size_t index;
	} cases[] = {
		{ "stderr = at (?<offset>\\d+)\nposition = offset", "abcdef", 1, "at 2", 2 },
		{ "stderr = at (?<offset>\\d+)\nposition = offset", "abcdef", 1, "at 99", 6 },
		{ "stderr = at (?<offset>\\d+)\nposition = offset", "ab", 1, "at 99999999999",
		  NONE },
		{ "stderr = at (?<offset>\\d+)\nposition = offset\nbase = 1", "abcdef", 1, "at 2",
		  1 },
		{ "stderr = at (?<offset>\\d+)\nposition = offset\nfrom = end", "abcdef", 1, "at 2",
		  4 },
		{ "stderr = (?<offset>\\d+)\nposition = offset\nunit = characters", "\xc3\xa9xy", 1,
		  "2", 3 },
		{ "stderr = (?<offset>\\d+)\nposition = offset\nunit = characters\nfrom = end",
		  "x\xc3\xa9y", 1, "2", 1 },
		{ "stderr = (?<line>\\d+):(?<column>\\d+)\nposition = column\nbase = 1", "ab\ncde",
		  1, "/run/42/in:2:2", 4 },
		{ "stderr = (?<line>\\d+):(?<column>\\d+)\nposition = column\nline-base = 0",
		  "ab\ncde", 1, "1:2", 5 },
		{ "stderr = (?<column>\\d+)\nposition = column\ntab-width = 8", "ab\tc\td", 1, "16",
		  5 },
		{ "stderr = (?<column>\\d+)\nposition = column\ntab-width = 4", "\tab", 1, "99",
		  3 },
		{ "stderr = (?<offset>\\d+)\nposition = offset\ntab-width = 8", "a\tbcd", 1, "3",
		  3 },
		{ "position = caret", "x\na\tb ^ c", 1, "oops\n 2 | a b ^ c\n   |       ^\n", 8 },
		{ "position = caret", "abc", 1, "oops\nsomething else\n  ^\n", NONE },
		{ "position = caret", "f(/ x;", 1, "oops\nf( ;\n   ^\n", NONE },
		{ "position = caret", "abc", 1, "oops\n own code\n ^\n in file\n abc\n  ^\n", 1 },
		{ "position = caret", "x\nabc", 1, "oops\n y\n ^\nanother\n abc\n  ^\n", NONE },
		{ "stderr = (?<line>\\d+) near (?<token>.*)\nposition = token", "f()\n))\n)", 1,
		  "2 near )", 5 },
		{ "position = token", "x a llama", 1, "cannot use 'a' here", 2 },
		{ "position = token", "a = oops b", 1, "cannot use 'oops' here", 4 },
		{ "stderr = line (?<line>\\d+)\nposition = token", "top\n one\n oops\n", 1,
		  "line 3: unknown 'oops' in 'top' section", 10 },
		{ "stderr = \\[(?<rest>.*)\\]\nposition = rest", "1+)1+", 1, "[)1+]", 2 },
		{ "position = status\nfrom = end", "abcdef", 4, "", 2 },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer rules = { 0 };
		buffer_append_format(&rules, HEAD "[incorrect]\n%s", cases[i].rule);
		struct scene scene;
		scene_init(&scene, buffer_string(&rules));
		for (size_t cached = 0; cached < 2; cached++)
			cr_expect_eq(respond(&scene, cases[i].input, cases[i].status, "",
			                     cases[i].message)
			                     .index,
			             cases[i].index, "case %zu", i);
		scene_finish(&scene);
		buffer_finish(&rules);
	}
}

Test(rules, the_first_matching_rule_decides)
{
	struct scene scene;
	scene_init(&scene, "format = 1\nmessage-line = last\n[crash]\nmessage = ^Panic\n"
	                   "[incomplete]\nstatus = 2, 7-9\nstdout = more\n"
	                   "[complete]\nstatus = 0\nsilent = stderr\nstdout-lacks = oops\n"
	                   "[rejected]\nmessage = at (?<offset>\\d+)\nposition = offset\n");
	cr_expect_eq(respond(&scene, "ab", 0, "", "trace\nPanic\n").kind, VERDICT_CRASH);
	cr_expect_eq(respond(&scene, "ab", 1, "", "Panic\ntrace\n").kind, VERDICT_INCORRECT);
	cr_expect_eq(respond(&scene, "ab", 8, "more", "").kind, VERDICT_INCOMPLETE);
	cr_expect_eq(respond(&scene, "ab", 6, "more", "").kind, VERDICT_INCORRECT);
	cr_expect_eq(respond(&scene, "ab", 0, "more", "").kind, VERDICT_COMPLETE);
	cr_expect(judge_accepts(scene.judge, bytes_of_string("ab"), &scene.response));
	cr_expect_eq(respond(&scene, "ab", 0, "oops", "").kind, VERDICT_INCORRECT);
	cr_expect_not(judge_accepts(scene.judge, bytes_of_string("ab"), &scene.response));
	cr_expect_eq(respond(&scene, "ab", 0, "", "at 1").kind, VERDICT_INCORRECT);
	cr_expect_eq(respond(&scene, "ab", 0, "", "at 2").kind, VERDICT_INCOMPLETE);
	scene_finish(&scene);
}

Test(rules, runs_that_do_not_exit)
{
	static const enum verdict_kind kinds[] = { [RUN_SIGNALED] = VERDICT_CRASH,
		                                   [RUN_TIMED_OUT] = VERDICT_HANG,
		                                   [RUN_SKIPPED] = VERDICT_INCORRECT };
	struct scene scene;
	scene_init(&scene, "exit");
	for (enum run_end end = RUN_SIGNALED; end <= RUN_SKIPPED; end++) {
		scene.response = (struct observation){ .end = end };
		cr_expect_eq(judge_bytes(scene.judge, bytes_of_string("a")).kind, kinds[end]);
		cr_expect_not(judge_accepts(scene.judge, bytes_of_string("a"), &scene.response));
	}
	scene_finish(&scene);
}

Test(rules, prefix_and_suffix_surround_inputs_of_any_number)
{
	struct scene scene;
	scene_init(&scene, "format = 1\nprefix = \"f(\\x00\"\nsuffix = \")\\n\"\ntoken = a "
	                   "b\n[complete]\nstatus = 0\n"
	                   "[rejected]\nstderr = (?<offset>\\d+)\nposition = offset\n");
	cr_expect(bytes_equal(adapter_tokens(scene.adapter)->items[0], bytes_of_string("a b")));
	cr_expect_eq(respond(&scene, "xyz", 1, "", "4").index, 1);
	cr_expect(bytes_equal(buffer_view(&scene.last_input),
	                      (struct bytes){ (const uint8_t *)"f(\0xyz)\n", 8 }));
	cr_expect_eq(respond(&scene, "xyz", 1, "", "6").kind, VERDICT_INCOMPLETE);

	struct bytes inputs[700];
	struct verdict verdicts[COUNT_OF(inputs)];
	for (size_t i = 0; i < COUNT_OF(inputs); i++)
		inputs[i] = bytes_of_string(i % 2 ? "long" : "");
	struct validator validator = judge_validator(scene.judge);
	cr_assert(validator.validate(validator.context, inputs, COUNT_OF(inputs), verdicts));
	for (size_t i = 0; i < COUNT_OF(inputs); i++)
		cr_assert_eq(verdicts[i].kind, i % 2 ? VERDICT_INCORRECT : VERDICT_INCOMPLETE);
	scene_finish(&scene);
}

Test(rules, mjs_messages)
{
	struct scene scene;
	scene_init(&scene, "mjs");
	cr_expect_eq(respond(&scene, "1+", 0, "MJS error: parse error at line 1: []\n", "").kind,
	             VERDICT_INCOMPLETE);
	cr_expect_eq(respond(&scene, "1+)\n2", 0, "MJS error: parse error at line 1: [)\n2]\n", "")
	                     .index,
	             2);
	cr_expect_eq(respond(&scene, "var a", 0, "MJS error: [var] is not implemented\n", "").kind,
	             VERDICT_INCORRECT);
	cr_expect_eq(respond(&scene, "x", 0, "  at in:1\nMJS error: [x] is not defined\n", "").kind,
	             VERDICT_INCOMPLETE);
	cr_expect_eq(respond(&scene, "1", 0, "1\n", "").kind, VERDICT_COMPLETE);
	scene_finish(&scene);
}

Test(signatures, ignore_positions_echoes_and_the_path)
{
	struct scene scene;
	scene_init(&scene, "exit");
	uint64_t near = signature(&scene, "x = )", "/run/42/in:1: bad symbol near ')'");
	cr_expect_eq(signature(&scene, "\n\nfoo", "/run/42/in:3: bad symbol near 'foo'\nmore"),
	             near);
	cr_expect_eq(signature(&scene, "\1", "/run/42/in:10: bad symbol near '<\\1>'"), near);
	cr_expect_neq(signature(&scene, "x = ", "/run/42/in:1: bad symbol near <eof>"), near);
	cr_expect_eq(signature(&scene, "f(1)", "name f is unknown (0x1f)"),
	             signature(&scene, "gg(1)", "name gg is unknown (0xa0)"));
	cr_expect_eq(signature(&scene, "f(1)", "error: f/1 is not defined"),
	             signature(&scene, "gg", "error: gg/0 is not defined"));
	cr_expect_neq(respond(&scene, "a", 1, "", "").signature,
	              respond(&scene, "a", 2, "", "").signature);
	scene_finish(&scene);
}

Test(signatures, a_word_of_the_message_in_the_input_is_no_echo)
{
	struct scene scene;
	scene_init(&scene, "exit");
	signature(&scene, "then end x", "'then' expected near 'x'");
	uint64_t then = signature(&scene, "y", "'then' expected near 'y'");
	cr_expect_eq(signature(&scene, "then end x", "'then' expected near 'x'"), then);
	cr_expect_eq(signature(&scene, "expected near", "'then' expected near 'near'"), then);
	cr_expect_neq(signature(&scene, "y", "'end' expected near 'y'"), then);
	scene_finish(&scene);
}

Test(signatures, of_accepted_inputs_follow_the_kind_of_thing_printed)
{
	struct scene scene;
	scene_init(&scene, "exit");
	uint64_t printing = respond(&scene, "[1]", 0, "[\n 1\n]\n", "").signature;
	cr_expect_eq(respond(&scene, "[27]", 0, "[\n 27\n]\n", "").signature, printing);
	cr_expect_neq(respond(&scene, "{}", 0, "an object\n", "").signature, printing);
	cr_expect_neq(respond(&scene, "", 0, "", "").signature, printing);
	cr_expect_neq(respond(&scene, "1a", 0, "1 a\n", "warning: odd").signature, printing);
	scene_finish(&scene);
}

Test(signatures, are_bounded_whatever_the_target_prints)
{
	struct scene scene;
	scene_init(&scene, HEAD "[incorrect]\nposition = token\n");
	struct rng rng = { 1 };
	for (size_t i = 0; i < 12000; i++) {
		char message[300] = "", input[8] = "";
		for (size_t at = 0, size = rng_below(&rng, i % 50 ? 20 : sizeof message); at < size;
		     at++)
			message[at] = "ab1 '\"[]`\\:\n\1\xe2\x80"[rng_below(&rng, 15)];
		memcpy(input, message + 2, sizeof input - 1);
		struct verdict verdict = respond(&scene, input, (int)(i % 3), "", message);
		cr_assert(verdict.index == NONE || verdict.index <= strlen(input));
	}
	cr_expect_leq(shapes_count(scene.adapter->shapes), SHAPES_MAX + 3);
	scene_finish(&scene);
}

Test(expected, tokens_are_taken_from_the_message)
{
	static const char *const cases[][2] = {
		{ "'end' expected (to close 'if' at line 1) near <eof>", "end;" },
		{ "end of file unexpected (expecting \"fi\")", "fi;" },
		{ "after an element, I expect ',' or ']'", ",;];" },
		{ "expected one of: FOO, BAR or BAZ but got nothing", "FOO;BAR;BAZ;" },
		{ "missing } near end of file", "};" },
		{ "unexpected 'zzz'", "" },
	};
	struct scene scene;
	scene_init(&scene, "exit");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct verdict verdict = respond(&scene, "zzz", 1, "", cases[i][0]);
		struct buffer tokens = { 0 };
		for (size_t j = 0; j < verdict.expected_count; j++)
			buffer_append_format(&tokens, "%s;",
			                     (const char *)verdict.expected[j].data);
		cr_expect_str_eq(buffer_string(&tokens), cases[i][1]);
		buffer_finish(&tokens);
	}
	scene_finish(&scene);

	scene_init(&scene, "format = 1\nexpected = brauche (?<list>.*)\n[complete]\nstatus = 0\n");
	struct verdict verdict = respond(&scene, "", 1, "", "brauche ende");
	cr_assert_eq(verdict.expected_count, 1);
	cr_expect(bytes_equal(verdict.expected[0], bytes_of_string("ende")));
	scene_finish(&scene);
}

Test(rule_files, read_as_people_save_them)
{
	struct scene scene;
	scene_init(
		&scene,
		"\xef\xbb\xbf# note\r\n\r\n  Format=1 \r\n[ Complete ]\r\n\tSTATUS =  3 , 5 - 6\r\n"
		"[INCORRECT]\r\nStderr = at (?<offset>\\d+)$ \r\nPosition = Offset");
	cr_expect_eq(respond(&scene, "abc", 6, "", "").kind, VERDICT_COMPLETE);
	cr_expect_eq(respond(&scene, "abc", 4, "", "at 2\n").index, 2);
	scene_finish(&scene);

	scene_init(&scene, "# note\rformat = 1\r[complete]\rstatus = 3\r");
	cr_expect_eq(respond(&scene, "abc", 3, "", "").kind, VERDICT_COMPLETE);
	scene_finish(&scene);
}

Test(rule_files, a_fault_is_named_with_its_line)
{
	static const char *const cases[][2] = {
		{ "", ":1: no rule accepts" },
		{ "\xff\xfe#", ":1: the file is in UTF-16" },
		{ "# x\n[complete]\n",
		  ":2: found '[complete]'; an adapter starts with 'format = 1'" },
		{ "format = 2\n", ":1: this bfuzz reads format 1" },
		{ HEAD "\x1b[2J\n", ":4: unreadable line '\\x1b[2J'" },
		{ HEAD "[maybe]\n", ":4: unknown word 'maybe'; use one of: complete" },
		{ HEAD "prefix = a\n", ":4: unknown or misplaced key 'prefix'" },
		{ HEAD "status = 1\n", ":4: a second 'status'" },
		{ HEAD "[incorrect]\nstatus = 256\n", ":5: unreadable statuses" },
		{ HEAD "stderr = (\n", ":4: faulty regular expression" },
		{ HEAD "stderr =\n", ":4: no value for 'stderr'" },
		{ HEAD "[incorrect]\nposition = offset\n[crash]\n",
		  ":4: 'position = offset' needs" },
		{ "format = 1\ntoken = \"a\n", ":2: the closing quote" },
		{ "format = 1\ntoken = \"\\q\"\n", ":2: unknown escape" },
		{ "format = 1\ntest = junk\n[complete]", ":3: 'test = junk' needs" },
		{ HEAD "[learned]\nincorrect = 1 nowhere \"x\"\n", ":5: after the status comes" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct error err;
		const char *path = sandbox_write("faulty", bytes_of_string(cases[i][0]));
		cr_assert_null(adapter_load(path, &err), "case %zu", i);
		cr_expect(strncmp(err.message, path, strlen(path)) == 0 &&
		                  strstr(err.message, cases[i][1]),
		          "%s", err.message);
	}
}

Test(rule_files, unknown_names_and_endless_files_are_refused)
{
	struct error err;
	cr_assert_null(adapter_load("no-such-adapter", &err));
	cr_expect(strstr(err.message, "yajl"), "%s", err.message);
	cr_assert_null(adapter_load("/dev/zero", &err));
	cr_expect(strstr(err.message, "/dev/zero"), "%s", err.message);
}

Test(rule_files, a_damaged_file_is_refused_or_prints_as_it_reads)
{
	static const char text[] =
		"format = 1\ntest = junk\njunk = \" )\\x01\"\nnoise = id "
		"\\K\\w+\n[complete]\nstatus = 0-1\n"
		"[rejected]\nmessage = (?<line>\\d)\nposition = line\n[learned]\nwarning = \"a {{ "
		"{n}\"\n"
		"varies = 2 earlier \"near '{echo}'\"\nviable-after = \"a-\"\nneeds = long-junk\n";
	size_t loaded = 0;
	for (uint64_t seed = 0; seed < 2000; seed++) {
		struct rng rng = { seed };
		uint8_t damaged[sizeof text - 1];
		memcpy(damaged, text, sizeof damaged);
		for (size_t i = 0; i < seed % 3; i++)
			damaged[rng_below(&rng, sizeof damaged)] = (uint8_t)rng_next(&rng);
		struct error err;
		struct adapter *adapter =
			adapter_parse((struct bytes){ damaged, sizeof damaged }, "x", &err);
		if (!adapter)
			continue;
		loaded++;
		struct buffer first = { 0 }, second = { 0 };
		adapter_print(adapter, &first);
		adapter_destroy(adapter);
		adapter = adapter_parse(buffer_view(&first), "x", &err);
		cr_assert_not_null(adapter, "%s", err.message);
		adapter_print(adapter, &second);
		cr_assert_str_eq(buffer_string(&first), buffer_string(&second));
		adapter_destroy(adapter);
		buffer_finish(&first);
		buffer_finish(&second);
	}
	cr_expect(loaded > 667 && loaded < 2000);
}

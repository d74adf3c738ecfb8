/* The auto strategy, on targets whose verdicts on a prefix say little or depend on its names. */
#include "base/ascii.h"
#include "trial.h"
#include <criterion/criterion.h>
#include <stdio.h>

#define MAX_TEXT 200

static struct verdict saying(enum verdict_kind kind, const char *message)
{
	struct verdict verdict = verdict_of(kind);
	verdict.signature = bytes_hash(bytes_of_string(message), 0);
	return verdict;
}

static bool copy_text(struct bytes input, char text[MAX_TEXT])
{
	if (input.size >= MAX_TEXT || (input.size > 0 && memchr(input.data, 0, input.size)))
		return false;
	snprintf(text, MAX_TEXT, "%.*s", (int)input.size,
	         input.size ? (const char *)input.data : "");
	return true;
}

static void expect_kept(struct verdict (*judge)(const void *, struct bytes), const char *words,
                        const char *wanted)
{
	for (uint64_t seed = 1; seed <= 2; seed++) {
		struct trial trial = { .options.seed = seed, .judge = judge, .max_runs = 60000 };
		char word[32];
		int size;
		for (const char *rest = words; sscanf(rest, "%31s%n", word, &size) == 1;
		     rest += size)
			bytes_list_add(&trial.options.words.ranked, bytes_of_string(word));
		trial_run(&trial);
		cr_expect(trial_kept_with(&trial, wanted), "seed %d: no %s", (int)seed, wanted);
		trial_finish(&trial);
	}
}

/* A statement is judged only at its semicolon, and one of them is required. */
static struct verdict judge_directives(const void *language, struct bytes input)
{
	(void)language;
	char text[MAX_TEXT], word[MAX_TEXT], value[MAX_TEXT], extra;
	if (!copy_text(input, text))
		return saying(VERDICT_INCORRECT, "not text");
	bool has_engine = false;
	char *start = text;
	for (char *end; (end = strchr(start, ';')); start = end + 1) {
		*end = '\0';
		int count = sscanf(start, "%199s %199s %c", word, value, &extra);
		if (count < 1 || (strcmp(word, "engine") != 0 && strcmp(word, "throttle") != 0))
			return saying(VERDICT_INCORRECT, "unknown directive");
		if (count != 2)
			return saying(VERDICT_INCORRECT, "wrong number of arguments");
		has_engine |= word[0] == 'e';
	}
	if (sscanf(start, " %c", &extra) == 1)
		return saying(VERDICT_INCOMPLETE, "unexpected end");
	return has_engine ? saying(VERDICT_COMPLETE, "") : saying(VERDICT_INCOMPLETE, "no engine");
}

Test(late_judges, a_directive_gets_its_argument_and_the_section_that_is_required)
{
	expect_kept(judge_directives, "gearbox throttle clutch engine", "throttle");
}

/* Every wrong or missing operand draws the same message. */
static struct verdict judge_instruction(const void *language, struct bytes input)
{
	(void)language;
	static const char *const forms[] = { "rest", "blend gamma,gamma", "blend delta,delta" };
	char text[MAX_TEXT];
	if (!copy_text(input, text))
		return saying(VERDICT_INCORRECT, "not text");
	for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
		if (strcmp(text, forms[i]) == 0)
			return saying(VERDICT_COMPLETE, "");
	text[strcspn(text, " ")] = '\0';
	if (strcmp(text, "gamma") == 0 || strcmp(text, "delta") == 0)
		return saying(VERDICT_INCORRECT, "a register cannot start a line");
	return strcmp(text, "blend") == 0 || input.size == 0
	               ? saying(VERDICT_INCOMPLETE, "wrong operands")
	               : saying(VERDICT_INCORRECT, "unknown instruction");
}

Test(late_judges, an_instruction_gets_its_operands)
{
	expect_kept(judge_instruction, "rest blend gamma delta", "blend ");
}

/* Statements are `keep NAME;` and `show NAME;`, of which the second needs the first. */
static struct verdict judge_names(const void *language, struct bytes input)
{
	(void)language;
	char text[MAX_TEXT], word[MAX_TEXT], name[MAX_TEXT], kept[MAX_TEXT] = "";
	if (!copy_text(input, text))
		return saying(VERDICT_INCORRECT, "not text");
	for (char *at = text + strspn(text, " "); *at; at += 1 + strspn(at + 1, " ")) {
		int size = 0;
		if (sscanf(at, "%199[a-z]%n", word, &size) != 1 ||
		    (strcmp(word, "keep") != 0 && strcmp(word, "show") != 0))
			return saying(VERDICT_INCORRECT, "statement expected");
		at += size + (int)strspn(at + size, " ");
		if (sscanf(at, "%199[a-z]%n", name, &size) != 1)
			return saying(*at ? VERDICT_INCORRECT : VERDICT_INCOMPLETE,
			              "name expected");
		at += size + (int)strspn(at + size, " ");
		if (word[0] == 's' && strcmp(name, kept) != 0)
			return saying(VERDICT_INCORRECT, "not declared");
		if (*at != ';')
			return saying(*at ? VERDICT_INCORRECT : VERDICT_INCOMPLETE,
			              "semicolon expected");
		snprintf(kept, sizeof kept, "%s", name);
	}
	return saying(VERDICT_COMPLETE, "");
}

Test(late_judges, a_name_is_declared_before_it_is_used)
{
	expect_kept(judge_names, "keep show", "show");
}

/* Each statement is a keyword and a bracketed number. Those outside the braces parse, and then
 * fail. */
static struct verdict judge_hopeless(const void *language, struct bytes input)
{
	(void)language;
	char text[MAX_TEXT];
	if (!copy_text(input, text))
		return saying(VERDICT_INCORRECT, "not text");
	static const char *const forms[] = { "load(1);",  "link(1);", "mount(1);",
		                             "fetch(1);", "unit{}",   "unit{deep[1]:1}" };
	bool has_failed = false, is_viable = false;
	char *end = text;
	for (const char *at = text; *at; at++)
		if (*at != ' ' ||
		    (at > text && is_word_byte((uint8_t)at[-1]) && is_word_byte((uint8_t)at[1])))
			*end++ = *at;
	*end = '\0';
	const char *rest = text;
	for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
		is_viable |= strncmp(rest, forms[i], strlen(rest)) == 0;
		if (strncmp(rest, forms[i], strlen(forms[i])) == 0) {
			rest += strlen(forms[i]);
			has_failed |= forms[i][0] != 'u';
			is_viable = false;
			i = SIZE_MAX;
		}
	}
	if (!*rest)
		return has_failed ? saying(VERDICT_INCOMPLETE, "no such file")
		                  : saying(VERDICT_COMPLETE, "");
	return is_viable ? saying(VERDICT_INCOMPLETE, "unexpected end")
	                 : saying(VERDICT_INCORRECT, "syntax error");
}

Test(late_judges, a_nested_keyword_is_reached_beside_those_that_always_fail)
{
	expect_kept(judge_hopeless, "load link mount fetch unit deep", "deep");
}

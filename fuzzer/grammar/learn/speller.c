#include "grammar/learn/speller.h"

#include <stdlib.h>

#include "base/alloc.h"

static struct symbol add_kept_rule(struct grammar *grammar, const char *name)
{
	struct symbol symbol = grammar_add_rule(grammar, name);
	grammar->rules[symbol.id].keep = true;
	return symbol;
}

static void spell_state(struct grammar *grammar, const struct automaton *automaton, size_t state,
                        const struct symbol *rules)
{
	if (automaton->accepting[state])
		grammar_add(grammar, rules[state].id, NULL, 0);
	for (size_t next = AUTOMATON_START; next < automaton->state_count; next++) {
		struct byte_set bytes = { 0 };
		for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
			if (automaton->next[state][byte] == next)
				byte_set_add(&bytes, byte);
		if (!byte_set_is_empty(bytes))
			grammar_add_two(grammar, rules[state].id, grammar_set(grammar, &bytes),
			                rules[next]);
	}
}

/* A rule for each state. */
static struct symbol spell_automaton(struct grammar *grammar, const struct automaton *automaton,
                                     const char *name)
{
	struct symbol rules[AUTOMATON_MAX_STATES] = { { 0 } };
	char *inner_name = alloc_format("in_%s", name);
	for (size_t state = AUTOMATON_START; state < automaton->state_count; state++)
		rules[state] =
			grammar_add_rule(grammar, state == AUTOMATON_START ? name : inner_name);
	for (size_t state = AUTOMATON_START; state < automaton->state_count; state++) {
		spell_state(grammar, automaton, state, rules);
		struct rule *rule = &grammar->rules[rules[state].id];
		rule->keep = state == AUTOMATON_START || rule->count > 1;
	}
	free(inner_name);
	return rules[AUTOMATON_START];
}

static struct symbol spell_in_any_case(struct grammar *grammar, struct bytes word)
{
	struct buffer name = { 0 };
	struct symbol *letters = alloc_zeroed(word.size, sizeof *letters);
	buffer_append_format(&name, "keyword_");
	for (size_t i = 0; i < word.size; i++) {
		struct byte_set cases = { 0 };
		byte_set_add(&cases, to_lower(word.data[i]));
		byte_set_add(&cases, to_upper(word.data[i]));
		letters[i] = grammar_set(grammar, &cases);
		if (is_letter(word.data[i]))
			buffer_append_byte(&name, to_lower(word.data[i]));
	}
	struct symbol rule = add_kept_rule(grammar, buffer_string(&name));
	grammar_add(grammar, rule.id, letters, word.size);
	free(letters);
	buffer_finish(&name);
	return rule;
}

struct symbol speller_token(struct token_rules *speller, size_t token)
{
	static const char *const names[] = {
		[CLASS_NAME] = "name",
		[CLASS_NUMBER] = "number",
		[CLASS_MARKED] = "word",
		[CLASS_QUOTED] = "string",
	};
	const struct terminal *terminal = &speller->terminals->tokens[token];
	struct symbol *symbol = &speller->tokens[token];
	if (symbol->id != GRAMMAR_START)
		return *symbol;
	if (terminal->kind)
		*symbol = spell_automaton(speller->grammar, &terminal->kind->automaton,
		                          names[terminal->kind->family]);
	else if (terminal->any_case)
		*symbol = spell_in_any_case(speller->grammar, buffer_view(&terminal->text));
	else
		*symbol = grammar_text(speller->grammar, buffer_view(&terminal->text));
	return *symbol;
}

static void spell_blanks(struct token_rules *speller)
{
	const struct terminals *terminals = speller->terminals;
	struct grammar *grammar = speller->grammar;
	struct symbol optional = speller->optional_blank = add_kept_rule(grammar, "ws");
	struct symbol required = speller->required_blank = add_kept_rule(grammar, "blank");
	struct symbol rest = optional;
	if (terminals->comment_count > 0 && !speller->comment_may_lead) {
		rest = add_kept_rule(grammar, "in_blank");
		grammar_add(grammar, rest.id, NULL, 0);
		grammar_add_one(grammar, rest.id, required);
	}
	grammar_add(grammar, optional.id, NULL, 0);
	grammar_add_one(grammar, optional.id, required);
	grammar_add_two(grammar, required.id, grammar_set(grammar, &terminals->spacing.blanks),
	                rest);
	if (terminals->comment_count == 0)
		return;
	struct symbol comments = grammar_add_rule(grammar, "comments");
	for (size_t i = 0; i < terminals->comment_count; i++)
		grammar_add_one(
			grammar, comments.id,
			spell_automaton(grammar, &terminals->comments[i]->automaton, "comment"));
	grammar_add_two(grammar, speller->comment_may_lead ? required.id : rest.id, comments, rest);
}

struct symbol speller_blank(struct token_rules *speller, bool required)
{
	if (speller->optional_blank.id == GRAMMAR_START)
		spell_blanks(speller);
	return required ? speller->required_blank : speller->optional_blank;
}

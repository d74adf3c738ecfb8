#include "grammar/learn/terminals.h"

#include <stdlib.h>

#define TWIN_TRIALS 100

void terminals_finish(struct terminals *terminals)
{
	for (size_t i = 0; i < terminals->count; i++) {
		buffer_finish(&terminals->tokens[i].text);
		token_class_destroy(terminals->tokens[i].kind);
	}
	for (size_t i = 0; i < terminals->comment_count; i++)
		token_class_destroy(terminals->comments[i]);
	batch_finish(&terminals->batch);
	buffer_finish(&terminals->left);
	buffer_finish(&terminals->right);
}

bool terminals_add(struct terminals *terminals, struct bytes text, struct token_class *kind)
{
	if (terminals->count == TERMINALS_MAX_TOKENS) {
		token_class_destroy(kind);
		return false;
	}
	struct terminal *token = &terminals->tokens[terminals->count];
	*token = (struct terminal){ .kind = kind, .twin = (uint8_t)terminals->count++ };
	buffer_append(&token->text, text);
	return true;
}

static size_t match_token(const struct terminal *token, struct bytes text)
{
	if (token->kind)
		return automaton_match(&token->kind->automaton, text);
	if (token->text.size > text.size)
		return 0;
	for (size_t i = 0; i < token->text.size; i++) {
		uint8_t wanted = token->text.data[i], found = text.data[i];
		if (token->any_case ? to_lower(wanted) != to_lower(found) : wanted != found)
			return 0;
	}
	return token->text.size;
}

size_t terminals_match(const struct terminals *terminals, struct bytes text, size_t *token)
{
	size_t longest = 0;
	for (size_t i = 0; i < terminals->count; i++) {
		size_t size = match_token(&terminals->tokens[i], text);
		const struct token_class *kind = terminals->tokens[i].kind;
		bool ties = size > 0 && size == longest;
		if (size > longest ||
		    (ties && (!kind || (kind->whole && terminals->tokens[*token].kind)))) {
			longest = size;
			*token = i;
		}
	}
	return longest;
}

size_t terminals_match_blank(const struct terminals *terminals, struct bytes text)
{
	size_t longest = text.size > 0 && byte_set_has(&terminals->spacing.blanks, text.data[0]);
	for (size_t i = 0; i < terminals->comment_count; i++)
		longest = size_max(longest,
		                   automaton_match(&terminals->comments[i]->automaton, text));
	return longest;
}

bool terminals_split(const struct terminals *terminals, struct bytes text, struct phrase *sentence)
{
	*sentence = (struct phrase){ 0 };
	while (text.size > 0) {
		size_t token = 0;
		size_t size = terminals_match_blank(terminals, text);
		if (size == 0) {
			size = terminals_match(terminals, text, &token);
			phrase_append(sentence, &(struct phrase){ 1, { (uint8_t)token } });
		}
		if (size == 0)
			return false;
		text = bytes_from(text, size);
	}
	return true;
}

/* Moves a name's first letter back in the alphabet, if its class has that too. */
static void vary_name(const struct token_class *kind, uint8_t *initial, size_t steps)
{
	const uint8_t *next = kind->automaton.next[AUTOMATON_START];
	size_t first = is_lower(*initial) ? 'a' : 'A';
	uint8_t other = (uint8_t)(first + (*initial - first + 26 - steps % 26) % 26);
	if (is_letter(*initial) && next[other] == next[*initial])
		*initial = other;
}

void terminals_spell(const struct terminals *terminals, const struct phrase *phrase,
                     struct buffer *text)
{
	for (size_t i = 0, names = 0; i < phrase_view(phrase).size; i++) {
		const struct terminal *token = &terminals->tokens[phrase->tokens[i]];
		if (i > 0 ? terminals->spacing.free : terminals->spacing.leading)
			buffer_append_byte(text, ' ');
		buffer_append(text, buffer_view(&token->text));
		if (text->data && token->kind && token->kind->family == CLASS_NAME)
			vary_name(token->kind, &text->data[text->size - token->text.size], names++);
	}
}

struct slot terminals_spell_place(struct terminals *terminals, const struct place *place)
{
	struct buffer *left = &terminals->left, *right = &terminals->right;
	left->size = right->size = 0;
	terminals_spell(terminals, &place->left, left);
	if (place->left.count > 0 ? terminals->spacing.free : terminals->spacing.leading)
		buffer_append_byte(left, ' ');
	if (place->right.count > 0 && terminals->spacing.free)
		buffer_append_byte(right, ' ');
	terminals_spell(terminals, &place->right, right);
	return (struct slot){ buffer_view(left), buffer_view(right) };
}

static bool has_ignored_end(struct terminals *terminals, const struct phrase *sentence)
{
	if (!terminals->spacing.ignores_tail || sentence->count < 2)
		return false;
	struct phrase shorter = phrase_slice(sentence, 0, sentence->count - 1U);
	struct buffer text = { 0 };
	terminals_spell(terminals, &shorter, &text);
	bool accepted = query_accepts(terminals->query, buffer_view(&text));
	buffer_finish(&text);
	return accepted;
}

size_t terminals_test(struct terminals *terminals, struct phrases *sentences)
{
	struct batch *batch = &terminals->batch;
	batch_clear(batch);
	for (size_t i = 0; i < sentences->count; i++) {
		if (phrase_fits(&sentences->items[i]))
			terminals_spell(terminals, &sentences->items[i], &batch->text);
		batch_end(batch, 0);
	}
	query_ask(terminals->query, batch);
	size_t rejected = 0;
	for (size_t i = 0; i < sentences->count; i++) {
		struct phrase *sentence = &sentences->items[i];
		bool fits = phrase_fits(sentence);
		if (!fits || !batch_is_valid(batch, i) || has_ignored_end(terminals, sentence)) {
			rejected += fits;
			sentence->count = 0;
		}
	}
	return rejected;
}

size_t terminals_percent_valid(struct terminals *terminals, struct phrases *sentences)
{
	size_t rejected = terminals_test(terminals, sentences);
	free(sentences->items);
	return rejected ? 100 * (sentences->count - rejected) / sentences->count : 100;
}

bool terminals_accepts(struct terminals *terminals, const struct phrase *sentence)
{
	struct phrase copy = *sentence;
	return phrase_fits(sentence) &&
	       !terminals_test(terminals, &(struct phrases){ &copy, .count = 1 });
}

void terminals_find_twin(struct terminals *terminals, size_t token, const struct phrases *sentences)
{
	struct bytes text = buffer_view(&terminals->tokens[token].text);
	for (size_t twin = 0; twin < token; twin++) {
		const struct token_class *kind = terminals->tokens[twin].kind;
		if (!kind || automaton_match(&kind->automaton, text) != text.size)
			continue;
		struct phrases trials = { 0 };
		for (size_t i = 0; i < sentences->count && trials.count < TWIN_TRIALS; i++) {
			struct phrase trial = sentences->items[i];
			uint8_t *at = memchr(trial.tokens, (int)twin, trial.count);
			if (at) {
				*at = (uint8_t)token;
				phrases_add(&trials, trial);
			}
		}
		if (trials.count > 0 && terminals_percent_valid(terminals, &trials) > 90)
			terminals->tokens[token].twin = (uint8_t)twin;
	}
}

bool terminals_use_twins(struct terminals *terminals, struct phrase *sentence)
{
	bool changed = false;
	for (size_t i = 0; i < phrase_view(sentence).size; i++) {
		struct phrase trial = *sentence;
		trial.tokens[i] = terminals->tokens[sentence->tokens[i]].twin;
		if (trial.tokens[i] != sentence->tokens[i] &&
		    terminals_accepts(terminals, &trial)) {
			*sentence = trial;
			changed = true;
		}
	}
	return changed;
}

#include "search/moves/operators.h"

#include "base/ascii.h"
#include "search/knowledge/inspect.h"

#define MAX_OPERATORS 120
#define RUN_LENGTH 7
#define MOST_AT_ONCE 16 /* more means that the target's verdicts here are noise */

static size_t count_operators(const struct vocabulary *vocabulary)
{
	size_t count = 0;
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++)
		count += vocabulary->symbols[symbol].kind == KIND_OPERATOR;
	return count;
}

/* Writes the guess with `length` bytes at `at` replaced, once before a space and once before junk,
 * which tells the start of a comment from the operators that it is made of. */
static void add_variant(struct slate *slate, struct bytes before, struct bytes guess, size_t at,
                        size_t length, struct bytes replacement)
{
	for (int with_junk = 0; with_junk <= 1; with_junk++) {
		slate_write(slate, before);
		slate_write(slate, bytes_slice(guess, 0, at));
		slate_add(slate, replacement, bytes_slice(guess, at + length, guess.size),
		          with_junk ? JUNK : bytes_of_string("       "), 0);
	}
}

/* The tokens of the text that lie in `size` bytes from `start`, with offsets from there. */
static size_t lex_from(const struct vocabulary *vocabulary, struct bytes text, size_t start,
                       size_t size, struct token *tokens)
{
	size_t total = lex(vocabulary, bytes_slice(text, 0, start + size), tokens);
	size_t count = 0;
	for (size_t i = 0; i < total; i++) {
		if (tokens[i].end <= start)
			continue;
		if (tokens[i].start < start)
			return 0;
		tokens[count] = tokens[i];
		tokens[count].start -= (uint32_t)start;
		tokens[count++].end -= (uint32_t)start;
	}
	return count;
}

/* One byte of punctuation, and then the plainest name or number. */
static bool has_sigil(const struct vocabulary *vocabulary, struct bytes guess,
                      const struct token *tokens)
{
	return vocabulary->symbols[tokens[0].symbol].kind == KIND_BYTE &&
	       (tokens[1].symbol == SYMBOL_NUMBER ? guess.data[guess.size - 1] == '1'
	                                          : guess.size == 2 && guess.data[1] == 'a');
}

/* False if the guess is plainly made of known things. */
static bool add_variants(const struct vocabulary *vocabulary, struct slate *slate,
                         struct bytes before, struct bytes guess)
{
	struct token tokens[MAX_TOKENS];
	add_variant(slate, before, guess, 0, 0, NO_BYTES);
	size_t count = lex_from(vocabulary, slate_text(slate, 0), before.size, guess.size, tokens);
	if (count == 2 && has_sigil(vocabulary, guess, tokens)) {
		add_variant(slate, before, guess, 1, 0, bytes_of_string(" "));
		add_variant(slate, before, bytes_slice(guess, 0, 1), 0, 0, NO_BYTES);
		return true;
	}
	for (size_t i = 0; i < count; i++) {
		struct token token = tokens[i];
		enum symbol_kind kind = vocabulary->symbols[token.symbol].kind;
		if (token.symbol == SYMBOL_FILLER || token.symbol == SYMBOL_NUMBER ||
		    kind == KIND_REGION || token.name)
			return false;
		if (i > 0)
			add_variant(slate, before, guess, token.start, 0, bytes_of_string(" "));
		if (is_name(token.symbol)) {
			struct snippet wrong = misspell(vocabulary, token_text(guess, token), 0);
			add_variant(slate, before, guess, token.start, wrong.size,
			            snippet_view(&wrong));
		}
	}
	return count > 1;
}

static bool is_operator(struct knowledge *knowledge, struct slate *slate, struct bytes before,
                        struct bytes guess)
{
	slate_clear(slate);
	/* That is a string with something in it. */
	if (is_quote(guess.data[0]) && guess.data[0] != guess.data[guess.size - 1])
		return false;
	if (!add_variants(&knowledge->vocabulary, slate, before, guess))
		return false;
	asker_ask(&knowledge->asker, slate);
	bool swallows = is_viable(slate_answer(slate, 1));
	for (size_t i = 2; i < slate->count; i += 2)
		if (is_viable(slate_answer(slate, i + swallows)))
			return false;
	if (swallows || !is_viable(slate_answer(slate, 0)) ||
	    is_word_byte(guess.data[guess.size - 1]))
		return is_viable(slate_answer(slate, 0));
	/* A byte that may go on for ever, and that a letter may replace, is part of a name. */
	uint8_t run[RUN_LENGTH];
	memset(run, guess.data[guess.size - 1], sizeof run);
	return !is_viable(asker_ask_one(&knowledge->asker, before, guess,
	                                (struct bytes){ run, sizeof run })) ||
	       !is_viable(asker_ask_one(&knowledge->asker, before,
	                                bytes_slice(guess, 0, guess.size - 1),
	                                bytes_of_string("a")));
}

/* A sigil that takes numbers of any width needs only one example. */
static bool extends_any(struct bytes guess, const struct bytes *found, size_t count)
{
	for (size_t i = 0; i < count && is_digit(guess.data[guess.size - 1]); i++)
		if (found[i].data[0] == guess.data[0] && is_digit(found[i].data[found[i].size - 1]))
			return true;
	return false;
}

size_t operators_learn(struct knowledge *knowledge, struct bytes before,
                       const struct bytes_list *guesses)
{
	if (guesses->count == 0 || count_operators(&knowledge->vocabulary) >= MAX_OPERATORS ||
	    is_viable(asker_ask_one(&knowledge->asker, before, JUNK, NO_BYTES)))
		return 0;
	struct slate slate = { 0 };
	struct bytes found[MOST_AT_ONCE + 1];
	size_t count = 0;
	for (size_t i = 0; i < guesses->count && count <= MOST_AT_ONCE; i++)
		if (!extends_any(guesses->items[i], found, count) &&
		    is_operator(knowledge, &slate, before, guesses->items[i]))
			found[count++] = guesses->items[i];
	if (count > MOST_AT_ONCE)
		count = 0;

	slate_clear(&slate);
	for (size_t i = 0; i < count; i++) {
		knowledge_learn_token(knowledge, found[i], false);
		slate_add(&slate, before, found[i], NO_BYTES, 0);
	}
	asker_ask(&knowledge->asker, &slate);
	for (size_t i = 0; i < count; i++)
		knowledge_offer_prefix(knowledge, slate_text(&slate, i), slate_answer(&slate, i),
		                       0);
	slate_finish(&slate);
	return count;
}

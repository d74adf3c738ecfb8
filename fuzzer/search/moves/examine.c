#include "search/moves/examine.h"

#include "base/ascii.h"
#include "search/knowledge/inspect.h"

/* The candidates that judge one word. Those that are "ended" stop after the word and a space. */
enum {
	WORD,
	WRONG,
	OTHER_WRONG,
	LOWERED,
	WORD_ENDED,
	WRONG_ENDED,
	SHORTENED
};

static struct snippet lowered(struct bytes word)
{
	struct snippet lower = snippet_of(word);
	for (size_t i = 0; i < lower.size; i++)
		lower.data[i] = to_lower(lower.data[i]);
	return lower;
}

bool is_known_word(const struct vocabulary *vocabulary, struct bytes guess)
{
	if (vocabulary_find(vocabulary, guess).symbol)
		return true;
	struct snippet lower = lowered(guess);
	return !bytes_equal(guess, snippet_view(&lower)) &&
	       vocabulary->symbols[vocabulary_find(vocabulary, snippet_view(&lower)).symbol]
	               .any_case;
}

static void ask_about_word(struct knowledge *knowledge, const struct site *site, struct bytes word,
                           struct slate *slate)
{
	struct snippet wrong = misspell(&knowledge->vocabulary, word, 0);
	struct snippet other_wrong = misspell(&knowledge->vocabulary, word, 1);
	struct snippet lower = lowered(word);
	struct bytes ending = bytes_of_string(knowledge->vocabulary.has_spaces ? " " : "");
	add_at(slate, site, word);
	add_at(slate, site, snippet_view(&wrong));
	add_at(slate, site, snippet_view(&other_wrong));
	add_at(slate, site, snippet_view(&lower));
	asker_ask(&knowledge->asker, slate);
	if (!are_alike(slate, site, WRONG, OTHER_WRONG) || are_alike(slate, site, WORD, WRONG))
		return;
	slate_add(slate, buffer_view(&site->before), word, ending, 0);
	slate_add(slate, buffer_view(&site->before), snippet_view(&wrong), ending, 0);
	add_at(slate, site, bytes_slice(word, 0, word.size - 1));
	asker_ask(&knowledge->asker, slate);
}

/* A keyword changes how the input parses. A known name only changes what it means. */
static bool acts_as_keyword(const struct slate *slate)
{
	struct answer word = slate_answer(slate, WORD_ENDED);
	struct answer wrong = slate_answer(slate, WRONG_ENDED);
	if (is_viable(word) != is_viable(wrong))
		return true;
	if (is_valid(slate_answer(slate, WRONG)))
		return !is_valid(slate_answer(slate, WORD));
	if (is_valid(slate_answer(slate, WORD)) && !slate_answer(slate, WRONG).signature)
		return true;
	return word.kind == VERDICT_INCOMPLETE && wrong.kind == VERDICT_INCOMPLETE &&
	       word.signature != wrong.signature;
}

static bool starts_known_token(const struct vocabulary *vocabulary, struct bytes stem)
{
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++) {
		struct bytes text = symbol_text(vocabulary, symbol);
		if (text.size > stem.size && memcmp(text.data, stem.data, stem.size) == 0)
			return true;
	}
	return false;
}

/* Whether a short word does no more than a longer one that it begins. */
static bool is_abbreviation(struct knowledge *knowledge, const struct site *site, struct bytes word,
                            const struct slate *judged)
{
	if (word.size > 3 || is_viable(slate_answer(judged, WRONG)))
		return false;
	struct slate slate = { 0 };
	for (int letter = 'a'; letter <= 'z'; letter++) {
		struct snippet longer = snippet_of(word);
		snippet_append_byte(&longer, (uint8_t)letter);
		if (!vocabulary_find(&knowledge->vocabulary, snippet_view(&longer)).symbol)
			add_at(&slate, site, snippet_view(&longer));
	}
	asker_ask(&knowledge->asker, &slate);
	size_t alike = 0;
	for (size_t i = 0; i < slate.count; i++)
		alike += answers_alike(slate_answer(&slate, i), slate_answer(judged, WORD));
	slate_finish(&slate);
	return alike > 0;
}

static bool may_be_a_start(const struct vocabulary *vocabulary, const struct site *site,
                           const struct slate *slate)
{
	if (!is_read_past(slate, site, WORD) || is_read_past(slate, site, WRONG) ||
	    is_valid(slate_answer(slate, WORD)))
		return false;
	return !vocabulary->has_spaces || !is_viable(slate_answer(slate, WORD_ENDED)) ||
	       bytes_equal(buffer_view(&site->after), JUNK);
}

/* Among very short or made-up words, some are bound to be taken for a part of the message. */
static bool is_weak_evidence(const struct site *site, struct bytes word, const struct slate *slate)
{
	return (word.size <= 2 || site->is_enumerating) &&
	       slate_answer(slate, WORD).kind == slate_answer(slate, WRONG).kind &&
	       slate_answer(slate, WORD_ENDED).kind == slate_answer(slate, WRONG_ENDED).kind;
}

/* Commands that may be cut short would crowd the symbols with their abbreviations. */
static bool may_be_cut_short(const struct vocabulary *vocabulary, const struct site *site,
                             struct bytes word, const struct slate *slate)
{
	return word.size > 2 && are_alike(slate, site, WORD, SHORTENED) &&
	       !vocabulary_find(vocabulary, bytes_slice(word, 0, word.size - 1)).symbol;
}

static bool are_both_dead(const struct slate *slate)
{
	return !is_viable(slate_answer(slate, WORD)) && !is_viable(slate_answer(slate, WRONG));
}

static struct bytes text_through(const struct slate *slate, const struct site *site, size_t i)
{
	return bytes_slice(slate_text(slate, i), 0, site->before.size + slate->items[i].tag);
}

static void learn_keyword(struct knowledge *knowledge, const struct site *site,
                          const struct slate *slate, size_t spelling)
{
	size_t symbol = knowledge_learn_token(knowledge, guess_in(slate, site, spelling),
	                                      !are_both_dead(slate));
	if (!symbol)
		return;
	struct symbol *entry = &knowledge->vocabulary.symbols[symbol];
	entry->any_case |= spelling == LOWERED;
	entry->is_reserved |= is_valid(slate_answer(slate, WRONG)) &&
	                      slate_answer(slate, WORD).kind == VERDICT_INCORRECT;
	if (site_is_at_end(site))
		knowledge_offer_prefix(knowledge, text_through(slate, site, spelling),
		                       slate_answer(slate, spelling), 0);
}

static void learn_word(struct knowledge *knowledge, const struct site *site,
                       const struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	bool any_case = !bytes_equal(guess_in(slate, site, WORD), guess_in(slate, site, LOWERED)) &&
	                are_alike(slate, site, WORD, LOWERED);
	size_t spelling = any_case ? LOWERED : WORD;
	struct bytes word = guess_in(slate, site, spelling);
	if (may_be_a_start(vocabulary, site, slate)) {
		if (word.size < 2 || !starts_known_token(vocabulary, word))
			spelling_grow(knowledge, site, word);
		return;
	}
	if (is_weak_evidence(site, word, slate))
		return;
	bool is_command = may_be_cut_short(vocabulary, site, word, slate);
	if (!is_command && is_abbreviation(knowledge, site, word, slate))
		return;
	/* A lexer may know a word that the parser has no use for here, and say so. */
	bool is_out_of_place = are_both_dead(slate) && site_is_at_end(site) && word.size > 1;
	if (is_command) {
		knowledge_learn_name(knowledge, word);
	} else if (acts_as_keyword(slate) || is_out_of_place) {
		learn_keyword(knowledge, site, slate, spelling);
	} else if (!are_both_dead(slate) || is_viable(slate_answer(slate, WORD_ENDED))) {
		knowledge_learn_name(knowledge, word);
		if (site_is_at_end(site) && is_valid(slate_answer(slate, WORD)))
			knowledge_learn_callee(knowledge, text_through(slate, site, spelling),
			                       word.size);
	}
}

/* A compound may stand out only because one of its parts does. */
static bool is_one_token(struct knowledge *knowledge, const struct site *site, struct bytes word)
{
	size_t cut = first_part_size(word);
	if (cut == word.size)
		return true;
	struct snippet parted = snippet_of(bytes_slice(word, 0, cut));
	struct snippet wrong = misspell(&knowledge->vocabulary, snippet_view(&parted), 0);
	snippet_append_byte(&parted, ' ');
	snippet_append(&parted, bytes_slice(word, cut, word.size));
	snippet_append(&wrong, bytes_slice(word, cut, word.size));
	struct slate slate = { 0 };
	add_at(&slate, site, word);
	add_at(&slate, site, snippet_view(&parted));
	add_at(&slate, site, snippet_view(&wrong));
	asker_ask(&knowledge->asker, &slate);
	struct answer whole = slate_answer(&slate, 0);
	bool is_one = !answers_alike(whole, slate_answer(&slate, 2)) &&
	              !(is_viable(whole) && answers_alike(whole, slate_answer(&slate, 1)));
	slate_finish(&slate);
	return is_one;
}

void examine_word(struct knowledge *knowledge, const struct site *site, struct bytes word)
{
	if (!is_one_token(knowledge, site, word))
		return;
	struct slate slate = { 0 };
	ask_about_word(knowledge, site, word, &slate);
	if (slate.count > WORD_ENDED && !knowledge->asker.stopped &&
	    slate_answer(&slate, WORD).kind <= VERDICT_INCORRECT)
		learn_word(knowledge, site, &slate);
	slate_finish(&slate);
}

/* screen.c: try guesses at a site. A word is special if the target answers it otherwise than two
 * misspellings of it, which it answers alike. */
#include "base/ascii.h"
#include "search/knowledge/inspect.h"
#include "search/moves/move.h"
#include "search/moves/operators.h"
#include "search/moves/sieve.h"
#include "search/moves/spelling.h"

#define GUESSES_PER_SLATE 120
#define GROUPS_PER_SLATE 32
#define MAX_PROMISE 3.0F
#define FALSE_ALARMS_PER_SLATE 80

/* The first candidates of a slate: meaningless words, to compare the guesses with. */
static const char *const controls[] = { "q", "Q", "qzjq", "QZJQ" };
#define CONTROL_COUNT 4

/* The candidates that judge one word. */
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

static bool is_known(const struct vocabulary *vocabulary, struct bytes guess)
{
	if (vocabulary_find(vocabulary, guess).symbol)
		return true;
	struct snippet lower = lowered(guess);
	return !bytes_equal(guess, snippet_view(&lower)) &&
	       vocabulary->symbols[vocabulary_find(vocabulary, snippet_view(&lower)).symbol]
	               .any_case;
}

static void add_at(struct slate *slate, const struct site *site, struct bytes guess)
{
	slate_add(slate, buffer_view(&site->before), guess, buffer_view(&site->after), guess.size);
}

static struct bytes guess_in(const struct slate *slate, const struct site *site, size_t i)
{
	return bytes_slice(slate_text(slate, i), site->before.size,
	                   site->before.size + slate->items[i].tag);
}

static bool is_read_past(const struct slate *slate, const struct site *site, size_t i)
{
	struct answer answer = slate_answer(slate, i);
	return !site_is_at_end(site) ? reads_past(answer, site->before.size + slate->items[i].tag)
	                             : is_viable(answer);
}

static bool are_alike(const struct slate *slate, const struct site *site, size_t i, size_t k)
{
	return answers_alike(slate_answer(slate, i), slate_answer(slate, k)) &&
	       is_read_past(slate, site, i) == is_read_past(slate, site, k);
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
	for (uint8_t letter = 'a'; letter <= 'z'; letter++) {
		struct snippet longer = snippet_of(word);
		snippet_append_byte(&longer, letter);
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

static void learn_word(struct knowledge *knowledge, const struct site *site,
                       const struct slate *slate)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	bool any_case = !bytes_equal(guess_in(slate, site, WORD), guess_in(slate, site, LOWERED)) &&
	                are_alike(slate, site, WORD, LOWERED);
	size_t spelling = any_case ? LOWERED : WORD;
	struct bytes word = guess_in(slate, site, spelling);
	bool may_be_part =
		is_read_past(slate, site, WORD) && !is_read_past(slate, site, WRONG) &&
		!is_valid(slate_answer(slate, WORD)) &&
		(!vocabulary->has_spaces || !is_viable(slate_answer(slate, WORD_ENDED)) ||
	         bytes_equal(buffer_view(&site->after), JUNK));
	bool both_dead =
		!is_viable(slate_answer(slate, WORD)) && !is_viable(slate_answer(slate, WRONG));
	/* Commands that may be cut short would crowd the vocabulary with their abbreviations. */
	bool is_command = word.size > 2 && are_alike(slate, site, WORD, SHORTENED) &&
	                  !are_alike(slate, site, WRONG, SHORTENED) &&
	                  !vocabulary_find(vocabulary, bytes_slice(word, 0, word.size - 1)).symbol;
	/* Among very short or made-up words, some are bound to be taken for a part of the message.
	 */
	if ((word.size <= 2 || site->is_enumerating) && !may_be_part &&
	    slate_answer(slate, WORD).kind == slate_answer(slate, WRONG).kind &&
	    slate_answer(slate, WORD_ENDED).kind == slate_answer(slate, WRONG_ENDED).kind)
		return;
	if (may_be_part) {
		if (word.size < 2 || !starts_known_token(vocabulary, word))
			spelling_grow(knowledge, site, word);
	} else if (is_command) {
		knowledge_learn_name(knowledge, word);
	} else if (is_abbreviation(knowledge, site, word, slate)) {
		return;
	} else if (acts_as_keyword(slate) || (both_dead && site_is_at_end(site) && word.size > 1)) {
		size_t symbol = knowledge_learn_token(knowledge, word, !both_dead);
		vocabulary->symbols[symbol].any_case |= any_case && symbol;
		vocabulary->symbols[symbol].is_reserved |=
			symbol && is_valid(slate_answer(slate, WRONG)) &&
			slate_answer(slate, WORD).kind == VERDICT_INCORRECT;
		if (site_is_at_end(site))
			knowledge_offer_prefix(knowledge,
			                       bytes_slice(slate_text(slate, spelling), 0,
			                                   site->before.size + word.size),
			                       slate_answer(slate, spelling), 0);
	} else if (!both_dead || is_viable(slate_answer(slate, WORD_ENDED))) {
		knowledge_learn_name(knowledge, word);
		if (site_is_at_end(site) && is_valid(slate_answer(slate, WORD)))
			knowledge_learn_callee(knowledge,
			                       bytes_slice(slate_text(slate, spelling), 0,
			                                   site->before.size + word.size),
			                       word.size);
	}
}

static void examine_word(struct knowledge *knowledge, const struct site *site, struct bytes word)
{
	struct slate slate = { 0 };
	ask_about_word(knowledge, site, word, &slate);
	if (slate.count > WORD_ENDED && !knowledge->asker.stopped &&
	    slate_answer(&slate, WORD).kind <= VERDICT_INCORRECT)
		learn_word(knowledge, site, &slate);
	slate_finish(&slate);
}

/* Most words that stand out do so only by their length or their case, as their misspellings show.
 * Returns how many did. */
static size_t examine_words(struct knowledge *knowledge, const struct site *site,
                            const struct slate *slate)
{
	struct slate suspects = { 0 };
	for (size_t i = CONTROL_COUNT; i < slate->count; i++) {
		struct bytes guess = guess_in(slate, site, i);
		size_t control = 2 * (size_t)(guess.size > 1) + is_upper(guess.data[0]);
		if (!is_word(guess) || are_alike(slate, site, i, control))
			continue;
		struct snippet wrong = misspell(&knowledge->vocabulary, guess, 0);
		add_at(&suspects, site, guess);
		add_at(&suspects, site, snippet_view(&wrong));
	}
	asker_ask(&knowledge->asker, &suspects);
	size_t false_alarms = 0;
	for (size_t i = 0; i < suspects.count; i += 2) {
		if (are_alike(&suspects, site, i, i + 1))
			false_alarms++;
		else if (!is_known(&knowledge->vocabulary, guess_in(&suspects, site, i)))
			examine_word(knowledge, site, guess_in(&suspects, site, i));
	}
	slate_finish(&suspects);
	return false_alarms;
}

static void examine_others(struct knowledge *knowledge, const struct site *site,
                           const struct slate *slate)
{
	struct bytes_list viable = { 0 };
	for (size_t i = CONTROL_COUNT; i < slate->count; i++)
		if (!is_word(guess_in(slate, site, i)) && is_viable(slate_answer(slate, i)))
			bytes_list_add(&viable, guess_in(slate, site, i));
	operators_learn(knowledge, buffer_view(&site->before), &viable);
	bytes_list_finish(&viable);
}

/* A name can clash with its other uses, which does not make it special. */
static bool is_name_nearby(const struct vocabulary *vocabulary, const struct site *site,
                           struct bytes word)
{
	return (bytes_equal(word, symbol_text(vocabulary, SYMBOL_NAME)) ||
	        bytes_equal(word, symbol_text(vocabulary, SYMBOL_CAPITAL_NAME))) &&
	       (bytes_contain(buffer_view(&site->before), word) ||
	        bytes_contain(buffer_view(&site->after), word));
}

/* Guesses that hold a region, or that the surveys reach by themselves, are passed over. */
static bool suits_site(struct knowledge *knowledge, const struct site *site, struct bytes guess)
{
	if (guess.size == 0 || guess.size > MAX_TOKEN_BYTES ||
	    is_known(&knowledge->vocabulary, guess))
		return false;
	if (is_word(guess))
		return site->kind != SITE_OPERATORS &&
		       !is_name_nearby(&knowledge->vocabulary, site, guess);
	if (!site_is_at_end(site) || site->glue.size > 0)
		return false;
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, guess, tokens);
	if (count < 2 || tokens[count - 1].symbol == SYMBOL_FILLER)
		return false;
	return site->kind != SITE_OPERATORS ||
	       often_misleads(&knowledge->vocabulary.symbols[SYMBOL_NAME]) ||
	       !is_viable(asker_recall(&knowledge->asker, buffer_view(&site->before),
	                               bytes_slice(guess, 0, tokens[count - 1].start)));
}

static void draw_guesses(struct knowledge *knowledge, struct site *site, size_t count,
                         struct bytes_list *guesses)
{
	const struct bytes_list *words = &knowledge->setup->options.words;
	struct snippet guess;
	while (guesses->count < count && sites_next_guess(&knowledge->sites, site, words, &guess))
		if (suits_site(knowledge, site, snippet_view(&guess)))
			bytes_list_add(guesses, snippet_view(&guess));
}

/* False if the site is of no use. */
static bool open_site(struct knowledge *knowledge, struct site *site)
{
	struct answer plain = asker_ask_one(&knowledge->asker, buffer_view(&site->before),
	                                    bytes_of_string(controls[CONTROL_COUNT / 2]),
	                                    buffer_view(&site->after));
	if (plain.kind > VERDICT_INCORRECT) /* every guess would crash or hang */
		return false;
	/* The target may not have judged the word yet, and will not until it ends. */
	if (site->after.size == 0 && site->kind != SITE_OPERATORS &&
	    plain.kind == VERDICT_INCOMPLETE && knowledge->vocabulary.has_spaces)
		buffer_append_byte(&site->after, ' ');
	sieve_prepare(knowledge, site);
	return true;
}

static bool screen_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	struct site *site = sites_pick(&knowledge->sites, &knowledge->vocabulary,
	                               &knowledge->setup->options.words);
	if (!site)
		return false;
	bool is_in_region =
		context_after(&knowledge->vocabulary, buffer_view(&site->before)).last ==
		SYMBOL_FILLER;
	if (is_in_region ||
	    (site->tried == 0 && site->leads_tried == 0 && !open_site(knowledge, site))) {
		site->promise = 0;
		return true;
	}
	for (size_t i = 0; i < CONTROL_COUNT; i++)
		add_at(slate, site, bytes_of_string(controls[i]));
	struct bytes_list guesses = { 0 };
	draw_guesses(knowledge, site,
	             site->glue.size ? GROUPS_PER_SLATE * SITE_GROUP_SIZE : GUESSES_PER_SLATE,
	             &guesses);
	if (site->glue.size)
		sieve_guesses(knowledge, site, &guesses);
	for (size_t i = 0; i < guesses.count; i++)
		add_at(slate, site, guesses.items[i]);
	bytes_list_finish(&guesses);
	asker_ask(&knowledge->asker, slate);

	uint64_t gain = knowledge->gain;
	size_t false_alarms = examine_words(knowledge, site, slate);
	examine_others(knowledge, site, slate);
	if (site->promise < MAX_PROMISE)
		site->promise +=
			(float)size_min(knowledge->gain - gain, 4 * GAIN_TOKEN) / (2 * GAIN_TOKEN);
	if (false_alarms >= FALSE_ALARMS_PER_SLATE)
		site->promise /= 2;
	return true;
}

const struct move screen_move = {
	.name = "screen",
	.share = 20,
	.play = screen_play,
};

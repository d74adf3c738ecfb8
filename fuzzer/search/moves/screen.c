/* screen.c: try guesses at the most promising site, and examine those that stand out. */
#include "base/ascii.h"
#include "search/knowledge/inspect.h"
#include "search/moves/examine.h"
#include "search/moves/move.h"
#include "search/moves/operators.h"
#include "search/moves/sieve.h"

#define GUESSES_PER_SLATE 120
#define GROUPS_PER_SLATE 32
#define MAX_PROMISE 3.0F
#define SLOW_SITE_DISCOUNT 256
#define FALSE_ALARMS_PER_SLATE 80

/* The first candidates of a slate: meaningless words, to compare the guesses with. */
static const char *const controls[] = { "q", "Q", "qzjq", "QZJQ" };
#define CONTROL_COUNT 4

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
		else if (!is_known_word(&knowledge->vocabulary, guess_in(&suspects, site, i)))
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
	    is_known_word(&knowledge->vocabulary, guess))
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
	/* The same words show at other sites, where they are turned away at once. */
	site->is_slow = plain.is_slow;
	/* The target may not have judged the word yet, and will not until it ends. */
	if (site->after.size == 0 && site->kind != SITE_OPERATORS &&
	    plain.kind == VERDICT_INCOMPLETE && knowledge->vocabulary.has_spaces)
		buffer_append_byte(&site->after, ' ');
	sieve_prepare(knowledge, site);
	return true;
}

static bool screen_is_urgent(const struct knowledge *knowledge)
{
	return knowledge->sites.has_sure_leads && knowledge->sites.count > 0;
}

static bool screen_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	struct sites *sites = &knowledge->sites;
	bool is_urgent = screen_is_urgent(knowledge);
	struct site *site = is_urgent ? sites_best(sites)
	                              : sites_pick(sites, &knowledge->vocabulary,
	                                           &knowledge->setup->options.words);
	sites->has_sure_leads &= !is_urgent;
	if (!site)
		return false;
	bool is_in_region =
		context_after(&knowledge->vocabulary, buffer_view(&site->before)).last ==
		SYMBOL_FILLER;
	bool is_new = site->tried == 0 && site->leads_tried == 0 && !site->is_slow;
	if (is_in_region || (is_new && !open_site(knowledge, site))) {
		site->promise = 0;
		return true;
	}
	if (is_new && site->is_slow) {
		site->promise /= SLOW_SITE_DISCOUNT;
		return true;
	}
	for (size_t i = 0; i < CONTROL_COUNT; i++)
		add_at(slate, site, bytes_of_string(controls[i]));
	struct bytes_list guesses = { 0 };
	size_t count = site->glue.size ? GROUPS_PER_SLATE * SITE_GROUP_SIZE : GUESSES_PER_SLATE;
	draw_guesses(knowledge, site,
	             is_urgent ? size_min(count, sites->leads.count - site->leads_tried) : count,
	             &guesses);
	sites->has_sure_leads |= is_urgent && site->leads_tried < sites->leads.count;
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
	.is_cheap = true,
	.is_urgent = screen_is_urgent,
	.play = screen_play,
};

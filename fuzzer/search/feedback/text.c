#include "search/feedback/text.h"

#include "base/shrinker.h"
#include "base/word.h"
#include "lexicon/priors.h"
#include "lexicon/token_tests.h"
#include "search/feedback/traits.h"

#define KNOWN UINT8_MAX       /* in sightings */
#define MAX_VAIN_SIGHTINGS 10 /* each makes the next test four times less likely */
#define PLACES_COUNTED_APART 8
#define FULLY_SHRUNK_BYTES 40
#define SHORT_BYTES 24 /* not worth shrinking, except for a new token */
#define LEARNED_BYTES 100
#define WORD_TESTS 2            /* for each name */
#define GROWTH_TO_READ_AGAIN 64 /* by one part in so many */
#define MAX_WORD_TESTS 100000
#define MAX_QUEUED_AS_TEXT 1500
/* In runs, as a kept input is confirmed in a fresh process, and guarded. */
#define COST_OF_KEEPING 50

/* Each kind stops at its own size of queue, so that a late keyword always fits. */
static const struct {
	const char *reason;
	size_t queue_limit;
	double share; /* of the runs so far, for reviews and keeping */
	enum seed_rank rank;
	unsigned gain;
} kinds[TRAIT_KINDS] = {
	[TRAIT_TOKEN] = { "token", 10000, 1, SEED_MAJOR, GAIN_TOKEN },
	[TRAIT_RESPONSE] = { "response", 9000, 0.08, SEED_MAJOR, GAIN_MAJOR / 3 },
	[TRAIT_CONTEXT] = { "context", 8000, 0.5, SEED_MIDDLE, GAIN_MAJOR / 3 },
	[TRAIT_LITERAL] = { "literal", 9000, 0.12, SEED_MIDDLE, GAIN_MAJOR / 3 },
	[TRAIT_SIZE] = { "size", 9000, 0.04, SEED_MINOR, GAIN_MINOR },
	[TRAIT_DETAIL] = { "detail", 6500, 0.1, SEED_MINOR, GAIN_MINOR },
};

/* The review of one input, for one trait. */
struct review {
	struct feedback *feedback;
	struct buffer text;
	struct answer answer;
	struct trait trait;
	struct reading reading; /* of whichever text was read last */
};

static uint8_t *sightings_of(struct feedback *feedback, uint64_t key)
{
	return &feedback->sightings[key % TRAIT_SLOTS];
}

static void read_text(struct review *review, struct bytes text, uint32_t signature)
{
	const struct feedback *feedback = review->feedback;
	traits_read(&review->reading, &feedback->lexicon, text, signature,
	            tracing_sees_blocks(&feedback->tracing) ? TRAIT_TOKEN : TRAIT_DETAIL);
}

/* The trait under review as the last reading has it, or NULL. */
static const struct trait *find_trait(const struct review *review)
{
	for (size_t i = 0; i < review->reading.trait_count; i++)
		if (review->reading.traits[i].key == review->trait.key)
			return &review->reading.traits[i];
	return NULL;
}

/* A token that junk can replace is in a comment, or in other text that the target does not parse.
 * Sizes count even there. */
static bool is_syntax(struct review *review, const struct trait *trait)
{
	if (trait->lexeme == WHOLE_INPUT || trait->kind == TRAIT_SIZE)
		return true;
	struct lexeme lexeme = review->reading.lexemes[trait->lexeme];
	return !slot_accepts(&review->feedback->query,
	                     slot_around(buffer_view(&review->text), lexeme.start, lexeme.end),
	                     JUNK);
}

/* Whether the token is new in any way. If `records`, it no longer is afterwards. */
static bool review_token(struct review *review, const struct trait *trait, bool records)
{
	struct feedback *feedback = review->feedback;
	struct lexeme lexeme = review->reading.lexemes[trait->lexeme];
	struct token *token = &feedback->lexicon.tokens[lexeme.token];
	if (token->is_used || !is_syntax(review, trait))
		return false;
	bool is_used = test_essential(
		&feedback->query, &feedback->lexicon,
		slot_around(buffer_view(&review->text), lexeme.start, lexeme.end), lexeme.token);
	bool is_new = is_used || !token->is_seen;
	if (!records || feedback->query.stopped)
		return is_new;
	token->is_seen = true;
	token->is_used = is_used;
	struct bytes text = token->opener_size ? token_opener(token) : snippet_view(&token->text);
	/* A mark with the plain name or number after it stands for a class, and is no token itself.
	 */
	if (is_used && text.size > 1 &&
	    (text.size > 2 || is_word_byte(text.data[0]) || !is_word_byte(text.data[1])))
		feedback_report(feedback, text);
	return is_new;
}

static void test_candidates(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	struct review *review = context;
	struct batch batch = { 0 };
	for (size_t i = 0; i < count; i++) {
		read_text(review, buffer_view(&candidates[i]), review->answer.signature);
		if (find_trait(review))
			batch_add_text(&batch, buffer_view(&candidates[i]), i);
	}
	query_sift(&review->feedback->query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		passes[batch.items[i].tag] =
			review->trait.kind == TRAIT_RESPONSE
				? answers_alike(batch_answer(&batch, i), review->answer)
				: is_valid(batch_answer(&batch, i));
	batch_finish(&batch);
}

/* Whether the trait is there as syntax. Leaves the reading of the text. */
static bool check_trait(struct review *review)
{
	struct bytes text = buffer_view(&review->text);
	review->answer = query_ask_text(&review->feedback->query, text);
	read_text(review, text, review->answer.signature);
	const struct trait *trait = find_trait(review);
	return trait && is_valid(review->answer) &&
	       (trait->kind == TRAIT_TOKEN ? review_token(review, trait, false)
	                                   : is_syntax(review, trait));
}

/* Cuts may also turn syntax into a comment, or a keyword into a name, and are then taken back. */
static void shrink_for_trait(struct review *review, struct bytes original)
{
	struct shrink_test test = { test_candidates, review };
	if (review->text.size > FULLY_SHRUNK_BYTES || review->trait.kind == TRAIT_DETAIL)
		shrink_roughly(&review->text, test, &review->feedback->rng);
	if (review->text.size <= FULLY_SHRUNK_BYTES && review->trait.kind != TRAIT_DETAIL)
		shrink_fully(&review->text, test);
	if (check_trait(review))
		return;
	buffer_set(&review->text, original);
	check_trait(review);
}

void text_learn_words(struct feedback *feedback, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	for (size_t i = 0, count = is_binary(text) ? 0 : lex(&feedback->lexicon, text, lexemes);
	     i < count; i++) {
		struct bytes name = lexeme_text(text, lexemes[i]);
		struct slot slot = slot_around(text, lexemes[i].start, lexemes[i].end);
		if (!is_name(lexemes[i].token) || name.size < 2 || name.size > MAX_TOKEN_BYTES ||
		    !has_letter(name) ||
		    (i > 0 && text.data[lexemes[i].start - 1] == USUAL_ESCAPE) ||
		    feedback->counts.count > MAX_WORD_TESTS ||
		    (*hash_map_at(&feedback->counts, bytes_hash(name, 0)))++ >= WORD_TESTS)
			continue;
		struct snippet word = snippet_of(name);
		if (test_word(&feedback->query, &feedback->lexicon, slot, &word))
			ADD_RESULT(&feedback->results, RESULT_TOKEN, snippet_view(&word),
			           .is_strong = true);
	}
}

void text_learn_match(struct feedback *feedback, struct bytes before, struct bytes word)
{
	if (!has_letter(word) || word.size < 2 || word.size > MAX_TOKEN_BYTES ||
	    before.size > LEARNED_BYTES || is_binary(before) ||
	    (*hash_map_at(&feedback->counts, bytes_hash(word, 2)))++ >= WORD_TESTS)
		return;
	struct buffer text = buffer_of(before);
	buffer_append(&text, word);
	/* Marks that are not viable without the word are part of the token. */
	while (before.size > 0 && is_punctuation(before.data[before.size - 1]) &&
	       text.size - before.size < MAX_TOKEN_BYTES &&
	       !is_viable(query_ask_text(&feedback->query, before)))
		before.size--;
	struct snippet token = snippet_of(bytes_from(buffer_view(&text), before.size));
	struct answer answer = query_ask_text(&feedback->query, buffer_view(&text));
	if (is_viable(answer) && test_word(&feedback->query, &feedback->lexicon,
	                                   (struct slot){ before, NO_BYTES }, &token)) {
		ADD_RESULT(&feedback->results, RESULT_TOKEN, .text = snippet_view(&token));
		ADD_RESULT(&feedback->results, RESULT_LEAD, buffer_view(&text),
		           .key = answer.signature);
	}
	buffer_finish(&text);
}

void text_learn(struct feedback *feedback, struct bytes text)
{
	if (text.size > LEARNED_BYTES || is_binary(text))
		return;
	text_learn_words(feedback, text);
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = lex(&feedback->lexicon, text, lexemes);
	for (size_t i = 0; i < count; i++)
		if (lexemes[i].token == TOKEN_NONE)
			return;
	for (size_t i = 0; i <= count; i++) {
		size_t end = i > 0 ? lexemes[i - 1].end : 0;
		ADD_RESULT(&feedback->results, RESULT_PREFIX, bytes_slice(text, 0, end),
		           .rest = bytes_from(text, end));
	}
}

static void note_gaps(struct lexicon *lexicon, const struct reading *reading, struct bytes text)
{
	for (size_t i = 1; i < reading->lexeme_count; i++) {
		size_t end = reading->lexemes[i - 1].end, start = reading->lexemes[i].start;
		lexicon_note_gap(lexicon, text.data[end - 1], text.data[start], start > end);
	}
}

static void add_seed(struct review *review, enum seed_rank rank, const char *reason)
{
	struct feedback *feedback = review->feedback;
	struct bytes text = buffer_view(&review->text);
	if (!feedback_has_kept(feedback, text))
		feedback->trait_costs[review->trait.kind] += COST_OF_KEEPING;
	feedback_keep(feedback, text, reason);
	corpus_add_text(&feedback->corpus, text, review->answer, rank);
}

static void accept_input(struct review *review, bool is_short)
{
	struct feedback *feedback = review->feedback;
	struct bytes text = buffer_view(&review->text);
	/* Only in a minimal input is all likely to be syntax. */
	bool is_minimal = review->trait.kind != TRAIT_SIZE && review->trait.kind != TRAIT_DETAIL &&
	                  text.size <= FULLY_SHRUNK_BYTES;
	*sightings_of(feedback, review->trait.key) = review->trait.kind == TRAIT_TOKEN ? 0 : KNOWN;
	for (size_t i = 0; i < review->reading.trait_count; i++) {
		const struct trait *trait = &review->reading.traits[i];
		if (trait->kind == TRAIT_TOKEN &&
		    (text.size <= LEARNED_BYTES || trait->key == review->trait.key))
			review_token(review, trait, true);
		else if (trait->kind != TRAIT_TOKEN &&
		         (is_minimal || trait->kind == TRAIT_DETAIL || trait->kind == TRAIT_SIZE))
			*sightings_of(feedback, trait->key) = KNOWN;
	}
	if (feedback->query.stopped)
		return;
	enum trait_kind kind = review->trait.kind;
	const struct trait *trait = find_trait(review);
	bool is_mere_name =
		kind == TRAIT_TOKEN && trait &&
		!feedback->lexicon.tokens[review->reading.lexemes[trait->lexeme].token].is_used;
	feedback->text_gain += is_mere_name ? GAIN_MINOR : kinds[kind].gain;
	add_seed(review, kinds[kind].rank, kinds[kind].reason);
	if (!is_minimal)
		return;
	if (!is_short)
		note_gaps(&feedback->lexicon, &review->reading, text);
	text_learn(feedback, text);
}

void text_review_inherited(struct feedback *feedback)
{
	const struct batch *inherited = &feedback->inherited;
	size_t tokens = feedback->lexicon.count;
	if (tokens > feedback->tokens_at_reading + tokens / GROWTH_TO_READ_AGAIN) {
		feedback->tokens_at_reading = tokens;
		feedback->inherited_read = 0;
	}
	struct review review;
	review.feedback = feedback;
	for (size_t *next = &feedback->inherited_read; *next < inherited->count; ++*next) {
		read_text(&review, batch_text(inherited, *next),
		          (uint32_t)inherited->items[*next].tag);
		for (size_t i = 0; i < review.reading.trait_count; i++)
			if (review.reading.traits[i].kind != TRAIT_TOKEN)
				*sightings_of(feedback, review.reading.traits[i].key) = KNOWN;
	}
}

/* A trait that is in ignored text in one place may be syntax in another, so those are counted
 * apart. */
static uint8_t *vain_sightings_of(struct review *review, struct trait trait)
{
	return sightings_of(
		review->feedback,
		hash_of_four(trait.key, size_min(trait.lexeme, PLACES_COUNTED_APART),
	                     review->reading.lexeme_count ? review->reading.lexemes[0].token : 0,
	                     0));
}

/* Sets the most important trait that is due for a test. False if there is none. */
static bool pick_trait(struct review *review)
{
	struct feedback *feedback = review->feedback;
	double spent = tracing_spent(&feedback->tracing);
	review->trait.kind = TRAIT_KINDS;
	for (size_t i = 0; i < review->reading.trait_count; i++) {
		struct trait trait = review->reading.traits[i];
		if (trait.kind >= review->trait.kind ||
		    feedback->queued >= kinds[trait.kind].queue_limit ||
		    feedback->trait_costs[trait.kind] > kinds[trait.kind].share * spent ||
		    *sightings_of(feedback, trait.key) == KNOWN)
			continue;
		unsigned sightings = *vain_sightings_of(review, trait);
		if (sightings != KNOWN && rng_one_in(&feedback->rng, (size_t)1 << 2 * sightings))
			review->trait = trait;
	}
	return review->trait.kind < TRAIT_KINDS;
}

/* A lenient format gives no sign of its syntax, so some inputs are kept for what is in their text.
 */
static void keep_as_text(struct review *review)
{
	struct feedback *feedback = review->feedback;
	if (tracing_sees_blocks(&feedback->tracing) || review->trait.kind == TRAIT_DETAIL ||
	    feedback->queued_as_text == MAX_QUEUED_AS_TEXT ||
	    feedback->queued_as_text > 100 + feedback->queued / 2 + feedback->query.runs / 1000 ||
	    !is_valid(review->answer))
		return;
	feedback->queued_as_text++;
	add_seed(review, SEED_MINOR, "text");
}

void text_review(struct feedback *feedback, struct bytes text, struct answer answer)
{
	struct review review;
	review.feedback = feedback;
	read_text(&review, text, answer.signature);
	/* There is no time left for tests, and any valid input is better than none. */
	if (feedback->query.stopped && feedback->queued == 0)
		feedback_keep(feedback, text, kinds[TRAIT_TOKEN].reason);
	if (!pick_trait(&review))
		return;
	double spent = tracing_spent(&feedback->tracing);
	review.text = buffer_of(text);
	uint8_t *sightings = vain_sightings_of(&review, review.trait);
	*sightings = (uint8_t)size_min(*sightings + 1U, MAX_VAIN_SIGHTINGS);
	if (check_trait(&review)) {
		if (text.size <= LEARNED_BYTES && feedback->corpus.samples.count > 0)
			text_learn_words(feedback, text);
		bool is_short = review.trait.kind != TRAIT_TOKEN && text.size <= SHORT_BYTES;
		if (review.trait.kind != TRAIT_SIZE && !is_short &&
		    !feedback_has_kept(feedback, text))
			shrink_for_trait(&review, text);
		accept_input(&review, is_short);
	} else if (*sightings_of(feedback, review.trait.key) == 0) {
		*sightings_of(feedback, review.trait.key) = 1;
		keep_as_text(&review);
	}
	feedback->trait_costs[review.trait.kind] += tracing_spent(&feedback->tracing) - spent;
	buffer_finish(&review.text);
}

#include "search/screens.h"

#include <math.h>

#include "base/alloc.h"
#include "base/word.h"
#include "lexicon/priors.h"

#define MAX_SLOT_BYTES 100
#define MAX_HINTS 8192
#define GUESSES_PER_TURN 120
#define GROUP_SIZE 24 /* words in one run */
#define MAX_GROUPED 24
#define HALF_PROMISE 2 /* screens with one response, after which the next has half the promise */
#define PROMISE_OF_START 10
#define SOLVED_DISCOUNT 8 /* once the token that a screen was made for has been used */
#define MARKS_DISCOUNT 3  /* as most operators are among the hints */
#define SLOW_DISCOUNT 256
#define NEIGHBOURS 6 /* on each side */

/* Guesses come in rounds: a range of the target's words, or every string of some length. */
struct round {
	size_t first_word, end_word;
	uint8_t first_letter;
	size_t length;
};

static const struct round word_rounds[] = {
	{ .end_word = 64 },
	{ .first_letter = 'a', .length = 1 },
	{ .first_letter = 'A', .length = 1 },
	{ 64, .end_word = 1200 },
	{ .first_letter = 'a', .length = 2 },
	{ 1200, .end_word = 5000 },
	{ .first_letter = 'A', .length = 2 },
	{ 5000, .end_word = 30000 },
	{ .first_letter = 'a', .length = 3 },
	{ 30000, .end_word = SIZE_MAX },
	{ .first_letter = 'a', .length = 4 },
};

static bool next_word(size_t rank, const struct bytes_list *words, struct snippet *guess)
{
	for (const struct round *round = word_rounds; round < word_rounds + COUNT_OF(word_rounds);
	     round++) {
		size_t size = round->length ? 1
		                            : size_min(round->end_word, words->count) -
		                                      size_min(round->first_word, words->count);
		for (size_t i = 0; i < round->length; i++)
			size *= 26;
		if (rank >= size) {
			rank -= size;
			continue;
		}
		*guess = snippet_of(round->length ? NO_BYTES
		                                  : words->items[round->first_word + rank]);
		for (size_t i = 0; i < round->length; i++, rank /= 26)
			snippet_append_byte(guess, (uint8_t)(round->first_letter + rank % 26));
		return true;
	}
	return false;
}

/* Each mark doubled, then before a name and a number, as in $a and #1, and then before each mark.
 */
static bool next_marks(size_t rank, const struct lexicon *lexicon, struct snippet *guess)
{
	size_t marks = prior_count(PRIOR_MARKS), second = rank / marks;
	if (second >= 3 + marks)
		return false;
	*guess = snippet_of(prior_at(PRIOR_MARKS, rank % marks));
	snippet_append(guess, second == 0   ? prior_at(PRIOR_MARKS, rank % marks)
	                      : second == 1 ? token_text(lexicon, TOKEN_NAME)
	                      : second == 2 ? token_text(lexicon, TOKEN_NUMBER)
	                                    : prior_at(PRIOR_MARKS, second - 3));
	return true;
}

static bool next_guess(const struct stage_context *context, struct screen *screen,
                       struct snippet *guess)
{
	screen->is_spent = screen->takes_marks
	                           ? !next_marks(screen->tried, context->lexicon, guess)
	                           : !next_word(screen->tried, &context->words->ranked, guess);
	return !screen->is_spent;
}

static bool is_word_guess(struct bytes guess)
{
	return has_letter(guess) && (guess.size > 2 || is_word_byte(guess.data[0]));
}

void screens_add_hint(struct screens *screens, struct bytes hint)
{
	if (hint.size == 0 || hint.size > MAX_TOKEN_BYTES ||
	    (!is_word_guess(hint) && is_word_byte(hint.data[hint.size - 1])))
		return;
	struct bytes_list *hints = &screens->hints[!is_word_guess(hint)];
	if (hints->count < MAX_HINTS && hash_map_add(&screens->seen, bytes_hash(hint, 0)))
		bytes_list_add(hints, hint);
}

/* Known tokens are left to the expanding of states, which does not reach a slot with text after it.
 */
static void draw_guesses(struct screens *screens, const struct stage_context *context,
                         struct screen *screen, size_t count, struct bytes_list *guesses)
{
	const struct bytes_list *hints = &screens->hints[screen->takes_marks];
	while (guesses->count < count && !screens->is_urgent &&
	       screen->neighbours_tried < screen->neighbours.count)
		bytes_list_add(guesses, screen->neighbours.items[screen->neighbours_tried++]);
	for (bool has_neighbours = guesses->count > 0; !has_neighbours && guesses->count < count;) {
		struct snippet guess;
		bool is_hint = screen->hints_tried < hints->count;
		if (is_hint)
			guess = snippet_of(hints->items[screen->hints_tried < screen->first_hint
			                                        ? screen->first_hint - 1 -
			                                                  screen->hints_tried++
			                                        : screen->hints_tried++]);
		else if (screens->is_urgent ||
		         (screen->takes_marks && screen->tried == 0 && guesses->count > 0) ||
		         !next_guess(context, screen, &guess))
			break;
		screen->tried += !is_hint;
		struct bytes text = snippet_view(&guess);
		bool is_plain =
			text.size == 1 &&
			to_lower(text.data[0]) == token_text(context->lexicon, TOKEN_NAME).data[0];
		is_plain |= text.size == 2 && !is_word_byte(text.data[0]) &&
		            context->lexicon->name_bytes[text.data[0]] &&
		            context->lexicon->name_bytes[text.data[1]];
		if (text.size > MAX_TOKEN_BYTES || is_plain ||
		    (lexicon_find(context->lexicon, text) &&
		     (!is_hint || screen->before.size == 0 || screen->after.size == 0 ||
		      screen->glue.size > 0)))
			continue;
		if (is_word_guess(text) == screen->takes_marks)
			screens_add_hint(screens, text);
		else if (screen->glue.size == 0 || word_end(text, 0) == text.size)
			bytes_list_add(guesses, text);
	}
}

static void add_group(const struct screen *screen, const struct bytes *words, size_t count,
                      struct batch *batch)
{
	batch_write(batch, buffer_view(&screen->before));
	for (size_t i = 0; i < count; i++) {
		batch_write(batch, i > 0 ? buffer_view(&screen->glue) : NO_BYTES);
		batch_write(batch, words[i]);
	}
	batch_add_text(batch, buffer_view(&screen->after), 0);
}

/* A valid input that holds a list of names stays valid unless one of them is reserved. The glue
 * repeats the whole input, or only the name, and must not hide junk as a comment would. */
static bool find_glue(struct screens *screens, struct query *query, struct screen *screen)
{
	struct snippet names[GROUP_SIZE];
	struct bytes words[GROUP_SIZE + 1] = { [GROUP_SIZE] = JUNK };
	for (size_t i = 0; i < GROUP_SIZE; i++) {
		names[i] = snippet_of(NONSENSE);
		names[i].data[1] = (uint8_t)('a' + i);
		words[i] = snippet_view(&names[i]);
	}
	size_t joints = prior_count(PRIOR_LIST_JOINTS);
	for (size_t i = 0; i < joints + prior_count(PRIOR_SEPARATORS); i++) {
		buffer_append(&screen->glue, i < joints ? NO_BYTES : buffer_view(&screen->after));
		buffer_append(&screen->glue, i < joints ? prior_at(PRIOR_LIST_JOINTS, i)
		                                        : prior_at(PRIOR_SEPARATORS, i - joints));
		buffer_append(&screen->glue, i < joints ? NO_BYTES : buffer_view(&screen->before));
		batch_clear(&screens->batch);
		add_group(screen, words, GROUP_SIZE, &screens->batch);
		add_group(screen, words + 1, GROUP_SIZE, &screens->batch);
		query_sift(query, &screens->batch);
		if (screen->glue.size > 0 && !is_word_byte(screen->glue.data[0]) &&
		    is_valid(batch_answer(&screens->batch, 0)) &&
		    !is_valid(batch_answer(&screens->batch, 1)))
			return true;
		screen->glue.size = 0;
	}
	return false;
}

/* Leaves only the guesses of the groups that are rejected. */
static void test_in_groups(struct batch *batch, struct query *query, const struct screen *screen,
                           struct bytes_list *guesses, size_t size)
{
	batch_clear(batch);
	for (size_t first = 0; first < guesses->count; first += size)
		add_group(screen, guesses->items + first, size_min(size, guesses->count - first),
		          batch);
	query_seek_valid(query, batch);
	struct bytes_list left = { 0 };
	for (size_t i = 0; i < guesses->count; i++)
		if (!is_valid(batch_answer(batch, i / size)))
			bytes_list_add(&left, guesses->items[i]);
	bytes_list_finish(guesses);
	*guesses = left;
}

/* Screens that answer a meaningless word alike probably take the same words, so each has less
 * promise. */
static void open_screen(struct screens *screens, struct query *query, struct screen *screen)
{
	struct slot slot = screen_slot(screen);
	struct answer plain = query_ask_one(query, slot.before, NONSENSE, slot.after);
	screen->first_hint = screens->hints[screen->takes_marks].count;
	struct bytes space = bytes_of_string(" ");
	/* The target may not judge a word until it ends. */
	bool needs_space =
		slot.after.size == 0 && plain.kind == VERDICT_INCOMPLETE && !screen->takes_marks &&
		!answers_alike(plain, query_ask_one(query, slot.before, NONSENSE, space));
	uint64_t *alike =
		hash_map_at(&screens->seen, hash_of_four(plain.signature, plain.kind,
	                                                 screen->takes_marks, screen->construct));
	float discount = HALF_PROMISE / (float)(HALF_PROMISE + (*alike)++);
	screen->promise *= sqrtf(discount) * (screen->is_of_state ? 1 : discount);
	/* Where a name may stand, every reserved word shows, so one such screen should go far. */
	if (!screen->takes_marks && !plain.is_slow && !screens->has_one_for_names &&
	    query_is_viable(query, slot.before, NONSENSE, space) &&
	    !query_is_viable(query, slot.before, JUNK, NO_BYTES)) {
		screen->promise = PROMISE_OF_START;
		screens->has_one_for_names = true;
	}
	/* The same words show at other screens, where they are turned away at once. */
	screen->promise /= plain.is_slow ? SLOW_DISCOUNT : 1;
	/* What follows the slot adds nothing where a wrong word is already rejected without it. */
	screen->is_spent =
		plain.kind > VERDICT_INCORRECT ||
		(slot.after.size > 0 && plain.kind == VERDICT_INCORRECT &&
	         answers_alike(plain, query_ask_one(query, slot.before, NONSENSE, NO_BYTES)) &&
	         slot.before.size == 0 && is_viable(query_ask_text(query, slot.before)));
	screen->promise = screen->is_spent ? 0 : screen->promise;
	if (needs_space)
		buffer_append(&screen->after, space);
	if (is_valid(plain) && !plain.is_slow && !screen->takes_marks &&
	    screens->grouped < MAX_GROUPED && screens->count < MAX_SCREENS) {
		struct screen *twin = &screens->items[screens->count];
		buffer_append(&twin->before, buffer_view(&screen->before));
		buffer_append(&twin->after, buffer_view(&screen->after));
		if (find_glue(screens, query, twin)) {
			twin->promise = 4 * GROUP_SIZE / (float)++screens->grouped;
			screens->count++;
		} else {
			twin->before.size = twin->after.size = 0;
		}
	}
}

/* The chance that a guess is right falls about as its rank rises. */
static struct screen *pick_screen(struct screens *screens, const struct lexicon *lexicon)
{
	struct screen *best = NULL;
	float best_yield = 0;
	for (struct screen *screen = screens->items; screen < screens->items + screens->opened;
	     screen++) {
		if (screen->neighbours_tried < screen->neighbours.count && !screens->is_urgent)
			return screen;
		bool has_hints = screen->hints_tried < screens->hints[screen->takes_marks].count;
		size_t rank = has_hints ? screen->hints_tried + screen->tried / 4
		                        : screen->tried - screen->tried_at_find * 7 / 8 +
		                                  screen->takes_marks * GUESSES_PER_TURN;
		float yield = screen->promise /
		              (float)(rank + (has_hints ? GROUP_SIZE : GUESSES_PER_TURN));
		if (screen->takes_marks && !has_hints)
			yield /= MARKS_DISCOUNT;
		if (lexicon->tokens[screen->construct].is_used)
			yield /= SOLVED_DISCOUNT;
		if (yield > best_yield &&
		    (has_hints || (!screen->is_spent && !screens->is_urgent))) {
			best = screen;
			best_yield = yield;
		}
	}
	return best;
}

/* A program keeps its keywords together, though perhaps in capitals. */
void screens_note_find(struct screens *screens, const struct stage_context *context,
                       struct screen *screen, struct bytes word)
{
	const struct bytes_list *strings = &context->words->strings;
	screen->tried_at_find = screen->tried;
	for (size_t at = 0; at < strings->count; at++) {
		struct bytes found = strings->items[at];
		if (found.size != word.size ||
		    strncasecmp((const char *)found.data, (const char *)word.data, word.size) != 0)
			continue;
		for (size_t i = at - size_min(at, NEIGHBOURS);
		     i <= at + NEIGHBOURS && i < strings->count; i++) {
			struct snippet near = snippet_of(strings->items[i]);
			for (size_t k = 0; k < near.size && !bytes_equal(found, word); k++)
				near.data[k] = to_lower(near.data[k]);
			struct bytes text = snippet_view(&near);
			if (i != at && is_word_guess(text) &&
			    !lexicon_find(context->lexicon, text) &&
			    (screen->glue.size == 0 || word_end(text, 0) == text.size) &&
			    hash_map_add(&screens->seen,
			                 bytes_hash(text, 3 + (size_t)(screen - screens->items))))
				bytes_list_add(&screen->neighbours, text);
		}
	}
}

void screens_add(struct screens *screens, const struct lexicon *lexicon,
                 const struct stage_result *slot, bool takes_marks)
{
	uint64_t key = bytes_hash(slot->text, bytes_hash(slot->rest, 1 + takes_marks));
	if (screens->count == MAX_SCREENS || slot->text.size + slot->rest.size > MAX_SLOT_BYTES ||
	    (slot->key && !hash_map_add(&screens->seen, mix_bits(slot->key + takes_marks))) ||
	    !hash_map_add(&screens->seen, key))
		return;
	struct screen *screen = &screens->items[screens->count++];
	screen->takes_marks = takes_marks;
	screen->is_of_state = !slot->key;
	screen->construct = slot->construct;
	screen->promise = slot->text.size == 0 && !slot->key
	                          ? PROMISE_OF_START / (slot->rest.size ? 4.0F : 1)
	                  : slot->is_strong ? (slot->construct ? 6.0F : 2.0F)
	                                    : 1;
	buffer_append(&screen->before, slot->text);
	if (takes_marks ? slot->text.size > 0 : lexicon_needs_space(lexicon, slot->text, NONSENSE))
		buffer_append_byte(&screen->before, ' ');
	buffer_append(&screen->after, slot->rest);
}

struct screen *screens_draw(struct screens *screens, const struct stage_context *context,
                            struct bytes_list *guesses)
{
	for (; screens->opened < screens->count; screens->opened++)
		if (screens->items[screens->opened].glue.size == 0)
			open_screen(screens, context->query, &screens->items[screens->opened]);
	struct screen *screen = pick_screen(screens, context->lexicon);
	if (screen) {
		size_t further = screen->glue.size ? size_min(screen->tried,
		                                              GUESSES_PER_TURN * GROUP_SIZE / 4)
		                                   : 0;
		draw_guesses(screens, context, screen, GUESSES_PER_TURN + further, guesses);
		for (size_t size = GROUP_SIZE; screen->glue.size > 0 && size > 1; size /= 6)
			test_in_groups(&screens->batch, context->query, screen, guesses, size);
	}
	screens->is_urgent = false;
	return screen;
}

void screens_finish(struct screens *screens)
{
	for (struct screen *screen = screens->items; screen < screens->items + MAX_SCREENS;
	     screen++) {
		buffer_finish(&screen->before);
		buffer_finish(&screen->after);
		buffer_finish(&screen->glue);
		bytes_list_finish(&screen->neighbours);
	}
	bytes_list_finish(&screens->hints[0]);
	bytes_list_finish(&screens->hints[1]);
	hash_map_finish(&screens->seen);
	batch_finish(&screens->batch);
}

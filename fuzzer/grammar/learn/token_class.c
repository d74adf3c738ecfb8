#include "grammar/learn/token_class.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "lexicon/priors.h"

#define MAX_SEED_ENDINGS 8
#define MAX_ENDINGS 40

static bool has_digit(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (is_digit(text.data[i]))
			return true;
	return false;
}

static bool starts_number(uint8_t byte)
{
	return is_digit(byte) || byte == '+' || byte == '-' || byte == '.';
}

static bool starts_right(const struct token_class *kind, struct bytes text)
{
	if (text.size == 0 ||
	    (kind->whole && automaton_match(&kind->whole->automaton, text) != text.size))
		return false;
	if (kind->family == CLASS_NAME)
		return is_name_byte(text.data[0]);
	if (kind->family == CLASS_NUMBER)
		return starts_number(text.data[0]) && has_digit(text);
	return text.size >= kind->opener.size &&
	       bytes_equal(bytes_slice(text, 0, kind->opener.size), buffer_view(&kind->opener));
}

/* A text is several tokens if it can be parted somewhere. Inside quotes a blank proves nothing, so
 * there the first part must be whole by itself. */
static bool is_joint(const struct token_class *kind, struct bytes text, size_t at)
{
	uint8_t before = text.data[at - 1], after = text.data[at];
	if (kind->family == CLASS_QUOTED)
		return at > kind->opener.size &&
		       slot_accepts(kind->query, token_class_home(kind), bytes_slice(text, 0, at));
	if ((!kind->spaced || kind->family == CLASS_NAME) && is_word_byte(before) &&
	    is_word_byte(after))
		return false;
	return may_part(before, after);
}

/* A member is accepted at the class's home, and is not once it is parted at a joint. */
static bool classify(void *context, const struct bytes_list *texts, bool *members)
{
	const struct token_class *kind = context;
	struct slot home = token_class_home(kind);
	struct batch whole = { 0 }, parted = { 0 };
	for (size_t i = 0; i < texts->count; i++)
		if (starts_right(kind, texts->items[i]))
			batch_add(&whole, home.before, texts->items[i], home.after, i);
	query_ask(kind->query, &whole);
	for (size_t i = 0; i < whole.count; i++) {
		size_t number = whole.items[i].tag;
		struct bytes text = texts->items[number];
		members[number] = batch_is_valid(&whole, i);
		for (size_t at = 1; members[number] && at < text.size; at++) {
			if (!is_joint(kind, text, at))
				continue;
			batch_write(&parted, home.before);
			batch_write(&parted, bytes_slice(text, 0, at));
			batch_add(&parted, bytes_of_string(kind->spaced ? " " : ""),
			          bytes_slice(text, at, text.size), home.after, number);
		}
	}
	query_ask(kind->query, &parted);
	for (size_t i = 0; i < parted.count; i++)
		members[parted.items[i].tag] &= !batch_is_valid(&parted, i);
	batch_finish(&whole);
	batch_finish(&parted);
	return !kind->query->stopped;
}

static void add_usual_endings(struct token_class *kind, struct bytes closer)
{
	enum prior ends = kind->family == CLASS_QUOTED ? PRIOR_ESCAPE_ENDS : PRIOR_WORD_ENDS;
	struct buffer ending = { 0 };
	for (size_t i = 0; i < prior_count(ends); i++) {
		ending.size = 0;
		buffer_append(&ending, prior_at(ends, i));
		buffer_append(&ending, closer);
		bytes_list_add(&kind->endings, buffer_view(&ending));
	}
	buffer_finish(&ending);
}

/* Keeps the automaton as it was unless the new one has the seed. */
static bool learn(struct token_class *kind, struct bytes seed, struct rng *rng)
{
	struct automaton *learned = alloc_zeroed(1, sizeof *learned);
	for (size_t size = 1; size < seed.size && size <= MAX_SEED_ENDINGS; size++)
		bytes_list_add(&kind->endings, bytes_slice(seed, seed.size - size, seed.size));
	automaton_learn(learned, (struct teacher){ classify, kind }, &kind->endings, rng);
	bool ok = !kind->query->stopped && automaton_match(learned, seed) == seed.size;
	if (ok)
		kind->automaton = *learned;
	free(learned);
	return ok;
}

static enum class_family family_of(const struct sighting *sighting)
{
	struct bytes text = sighting->text;
	if (sighting->opener.size > 0)
		return CLASS_QUOTED;
	if (is_name_byte(text.data[0]))
		return CLASS_NAME;
	return starts_number(text.data[0]) && has_digit(text) ? CLASS_NUMBER : CLASS_MARKED;
}

struct token_class *token_class_create(struct query *query, bool spaced,
                                       const struct token_class *whole,
                                       const struct sighting *sighting, struct rng *rng)
{
	struct token_class *kind = alloc_zeroed(1, sizeof *kind);
	kind->query = query;
	kind->spaced = spaced;
	kind->whole = whole;
	kind->family = family_of(sighting);
	buffer_append(&kind->opener, kind->family == CLASS_MARKED
	                                     ? bytes_slice(sighting->text, 0, 1)
	                                     : sighting->opener);
	buffer_append(&kind->left, sighting->around.before);
	buffer_append(&kind->right, sighting->around.after);
	add_usual_endings(kind, sighting->closer);
	if (learn(kind, sighting->text, rng))
		return kind;
	token_class_destroy(kind);
	return NULL;
}

void token_class_destroy(struct token_class *kind)
{
	if (!kind)
		return;
	buffer_finish(&kind->opener);
	buffer_finish(&kind->left);
	buffer_finish(&kind->right);
	bytes_list_finish(&kind->endings);
	free(kind);
}

bool token_class_widen(struct token_class *kind, const struct sighting *sighting, struct rng *rng)
{
	struct bytes text = sighting->text;
	bool member = false;
	classify(kind, &(struct bytes_list){ .items = &text, .count = 1 }, &member);
	return member && !kind->whole && kind->endings.count < MAX_ENDINGS &&
	       learn(kind, text, rng);
}

#include "grammar/learn/token_class.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "lexicon/priors.h"

#define MAX_SEED_ENDINGS 8
#define MAX_ENDINGS 40

static enum class_family family_of(struct bytes text)
{
	uint8_t first = text.data[0];
	if (is_name_byte(first))
		return CLASS_NAME;
	bool may_be_number = is_digit(first) || first == '+' || first == '-' || first == '.';
	for (size_t i = 0; may_be_number && i < text.size; i++)
		if (is_digit(text.data[i]))
			return CLASS_NUMBER;
	return CLASS_MARKED;
}

static bool starts_right(const struct token_class *kind, struct bytes text)
{
	if (text.size == 0 ||
	    (kind->whole && automaton_match(&kind->whole->automaton, text) != text.size))
		return false;
	if (kind->opener.size == 0)
		return family_of(text) == kind->family;
	return bytes_common_start(text, buffer_view(&kind->opener)) == kind->opener.size;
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
static void classify(void *context, struct batch *texts)
{
	const struct token_class *kind = context;
	struct slot home = token_class_home(kind);
	struct batch whole = { 0 }, parted = { 0 };
	for (size_t i = 0; i < texts->count; i++)
		if (starts_right(kind, batch_text(texts, i)))
			batch_add(&whole, home.before, batch_text(texts, i), home.after, i);
	query_ask(kind->query, &whole);
	for (size_t i = 0; i < whole.count; i++) {
		size_t number = whole.items[i].tag;
		struct bytes text = batch_text(texts, number);
		texts->items[number].tag = batch_is_valid(&whole, i);
		for (size_t at = 1; batch_is_valid(&whole, i) && at < text.size; at++) {
			if (!is_joint(kind, text, at))
				continue;
			batch_write(&parted, home.before);
			batch_write(&parted, bytes_slice(text, 0, at));
			batch_add(&parted, bytes_of_string(kind->spaced ? " " : ""),
			          bytes_from(text, at), home.after, number);
		}
	}
	query_ask(kind->query, &parted);
	for (size_t i = 0; i < parted.count; i++)
		texts->items[parted.items[i].tag].tag &= !batch_is_valid(&parted, i);
	batch_finish(&whole);
	batch_finish(&parted);
}

static void add_usual_endings(struct token_class *kind, struct bytes closer)
{
	enum prior ends = kind->family == CLASS_QUOTED ? PRIOR_ESCAPE_ENDS : PRIOR_WORD_ENDS;
	struct buffer ending = { 0 };
	for (size_t i = 0; i <= prior_count(ends); i++) {
		ending.size = 0;
		/* The closer itself is what is most often escaped. */
		buffer_append(&ending, i < prior_count(ends) ? prior_at(ends, i) : closer);
		buffer_append(&ending, closer);
		bytes_list_add(&kind->endings, buffer_view(&ending));
	}
	buffer_finish(&ending);
}

/* Keeps the automaton as it was unless the new one has the seed. */
static bool learn(struct token_class *kind, struct bytes seed, struct rng *rng)
{
	struct automaton learned;
	for (size_t size = 1; size < seed.size && size <= MAX_SEED_ENDINGS; size++)
		bytes_list_add(&kind->endings, bytes_from(seed, seed.size - size));
	automaton_learn(&learned, (struct teacher){ classify, kind }, &kind->endings, rng);
	bool ok = !kind->query->stopped && automaton_match(&learned, seed) == seed.size;
	if (ok)
		kind->automaton = learned;
	return ok;
}

struct token_class *token_class_create(struct query *query, bool spaced,
                                       const struct token_class *whole,
                                       const struct sighting *sighting, struct rng *rng)
{
	struct token_class *kind = alloc_zeroed(1, sizeof *kind);
	*kind = (struct token_class){ .query = query, .spaced = spaced, .whole = whole };
	kind->family = sighting->opener.size > 0 ? CLASS_QUOTED : family_of(sighting->text);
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
	struct batch texts = { 0 };
	batch_add_text(&texts, sighting->text, 0);
	classify(kind, &texts);
	bool member = texts.items[0].tag;
	batch_finish(&texts);
	return member && !kind->whole && kind->endings.count < MAX_ENDINGS &&
	       learn(kind, sighting->text, rng);
}

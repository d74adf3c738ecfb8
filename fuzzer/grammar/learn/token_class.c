#include "grammar/learn/token_class.h"

#include <stdlib.h>

#include "base/alloc.h"

#define MAX_SEED_ENDINGS 8
#define MAX_ENDINGS 40

/* What may be missing from an escape of up to four digits, or from a character in UTF-8. */
static const char *const quoted_endings[] = {
	"",     "n",        "0",        "00",           "000",          "0000",
	"\x80", "\x80\x80", "\xa0\x80", "\x80\x80\x80", "\x90\x80\x80",
};
static const char *const plain_endings[] = { "1", "v", "x1" };

static struct surroundings home_of(const struct token_class *kind)
{
	return (struct surroundings){ buffer_view(&kind->left), buffer_view(&kind->right) };
}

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
	if (text.size == 0 || (kind->bound && automaton_match(kind->bound, text) != text.size))
		return false;
	if (kind->family == CLASS_NAME)
		return is_name_byte(text.data[0]);
	if (kind->family == CLASS_NUMBER)
		return starts_number(text.data[0]) && has_digit(text);
	return text.size >= kind->opener.size &&
	       bytes_equal(bytes_slice(text, 0, kind->opener.size), buffer_view(&kind->opener));
}

static void add_parted(const struct token_class *kind, struct bytes text, size_t at)
{
	struct surroundings home = home_of(kind);
	struct bytes parts[] = { home.left, bytes_slice(text, 0, at),
		                 bytes_of_string(kind->spaced ? " " : ""),
		                 bytes_slice(text, at, text.size), home.right };
	questions_add(kind->questions, parts, COUNT_OF(parts));
}

/* A text is several tokens if it can be parted somewhere. Inside quotes a blank proves nothing, so
 * there the first part must be whole by itself. */
static bool is_joint(const struct token_class *kind, struct bytes text, size_t at)
{
	uint8_t before = text.data[at - 1], after = text.data[at];
	if (kind->family == CLASS_QUOTED)
		return at > kind->opener.size &&
		       questions_accept_within(kind->questions, home_of(kind),
		                               bytes_slice(text, 0, at));
	if ((!kind->spaced || kind->family == CLASS_NAME) && is_word_byte(before) &&
	    is_word_byte(after))
		return false;
	return may_part(before, after);
}

static void drop_compounds(const struct token_class *kind, const struct bytes_list *texts,
                           bool *members)
{
	size_t *joints = alloc_zeroed(texts->count + 1, sizeof *joints);
	for (size_t i = 0; i < texts->count; i++) {
		for (size_t at = 1; members[i] && at < texts->items[i].size; at++) {
			if (is_joint(kind, texts->items[i], at)) {
				add_parted(kind, texts->items[i], at);
				joints[i]++;
			}
		}
	}
	const uint8_t *answer = questions_ask(kind->questions);
	for (size_t i = 0; i < texts->count; i++)
		for (size_t k = 0; k < joints[i]; k++)
			members[i] &= *answer++ != ANSWER_YES;
	free(joints);
}

static bool classify(void *context, const struct bytes_list *texts, bool *members)
{
	const struct token_class *kind = context;
	for (size_t i = 0; i < texts->count; i++) {
		members[i] = starts_right(kind, texts->items[i]);
		if (members[i])
			questions_add_within(kind->questions, home_of(kind), texts->items[i]);
	}
	const uint8_t *answer = questions_ask(kind->questions);
	for (size_t i = 0; i < texts->count; i++)
		members[i] = members[i] && *answer++ == ANSWER_YES;
	drop_compounds(kind, texts, members);
	return !kind->questions->over;
}

/* A keyword is a word that stops being special when its last letter is changed. */
static bool is_exception(void *context, struct bytes text)
{
	const struct token_class *kind = context;
	if (kind->family != CLASS_NAME || text.size < 2)
		return false;
	for (size_t i = 0; i < text.size; i++)
		if (!is_letter(text.data[i]))
			return false;
	struct buffer changed = { 0 };
	buffer_append(&changed, text);
	changed.data[text.size - 1] = is_upper(text.data[text.size - 1]) ? 'Q' : 'q';
	bool special =
		questions_accept_within(kind->questions, home_of(kind), text) !=
		questions_accept_within(kind->questions, home_of(kind), buffer_view(&changed));
	buffer_finish(&changed);
	return special;
}

static void add_seed_endings(struct token_class *kind, struct bytes seed)
{
	for (size_t size = 1; size < seed.size && size <= MAX_SEED_ENDINGS; size++)
		bytes_list_add(&kind->endings, bytes_slice(seed, seed.size - size, seed.size));
}

static void add_usual_endings(struct token_class *kind, struct bytes closer)
{
	bool quoted = kind->family == CLASS_QUOTED;
	struct buffer ending = { 0 };
	for (size_t i = 0; i < (quoted ? COUNT_OF(quoted_endings) : COUNT_OF(plain_endings)); i++) {
		ending.size = 0;
		buffer_append(&ending,
		              bytes_of_string((quoted ? quoted_endings : plain_endings)[i]));
		buffer_append(&ending, closer);
		bytes_list_add(&kind->endings, buffer_view(&ending));
	}
	buffer_finish(&ending);
}

/* Keeps the automaton as it was unless the new one has the seed. */
static bool learn(struct token_class *kind, struct bytes seed, struct rng *rng)
{
	struct automaton *learned = alloc_zeroed(1, sizeof *learned);
	add_seed_endings(kind, seed);
	automaton_learn(learned, (struct teacher){ classify, is_exception, kind }, &kind->endings,
	                rng);
	bool ok = !kind->questions->over && automaton_match(learned, seed) == seed.size;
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

static struct token_class *settle(struct token_class *kind, const struct sighting *sighting,
                                  struct rng *rng)
{
	buffer_append(&kind->left, sighting->around.left);
	buffer_append(&kind->right, sighting->around.right);
	bool learned = learn(kind, sighting->text, rng);
	kind->bound = NULL;
	if (learned)
		return kind;
	token_class_destroy(kind);
	return NULL;
}

struct token_class *token_class_create(struct questions *questions, bool spaced,
                                       const struct sighting *sighting, struct rng *rng)
{
	struct token_class *kind = alloc_zeroed(1, sizeof *kind);
	kind->questions = questions;
	kind->spaced = spaced;
	kind->family = family_of(sighting);
	buffer_append(&kind->opener, kind->family == CLASS_MARKED
	                                     ? bytes_slice(sighting->text, 0, 1)
	                                     : sighting->opener);
	add_usual_endings(kind, sighting->closer);
	return settle(kind, sighting, rng);
}

struct token_class *token_class_create_part(const struct token_class *whole,
                                            const struct sighting *sighting, struct rng *rng)
{
	struct token_class *kind = alloc_zeroed(1, sizeof *kind);
	kind->questions = whole->questions;
	kind->spaced = whole->spaced;
	kind->family = whole->family;
	kind->is_part = true;
	kind->bound = &whole->automaton;
	buffer_append(&kind->opener, buffer_view(&whole->opener));
	for (size_t i = 0; i < whole->endings.count; i++)
		bytes_list_add(&kind->endings, whole->endings.items[i]);
	return settle(kind, sighting, rng);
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
	return member && !kind->is_part && kind->endings.count < MAX_ENDINGS &&
	       learn(kind, text, rng);
}

bool token_class_admits(const struct token_class *kind, struct bytes text)
{
	return questions_accept_within(kind->questions, home_of(kind), text);
}

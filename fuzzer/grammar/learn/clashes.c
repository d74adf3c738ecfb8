#include "grammar/learn/clashes.h"

#include "grammar/learn/tree.h"

#define SAMPLES 20000
#define SAMPLE_TOKENS 16
#define SPELLINGS 12

static void spell(const struct terminals *terminals, size_t token, bool plainly,
                  struct buffer *text)
{
	const struct terminal *terminal = &terminals->tokens[token];
	if (terminal->kind && !plainly)
		automaton_sample(&terminal->kind->automaton, terminals->rng, text);
	else
		buffer_append(text, buffer_view(&terminal->text));
}

/* Whether the token that ends at `joint` is read on past it. Adds a line's end to the text, so that
 * a comment which it opens comes to an end. */
static bool reads_on(const struct terminals *terminals, struct buffer *text, size_t joint)
{
	size_t token;
	buffer_append_byte(text, '\n');
	return terminals_match(terminals, buffer_view(text), &token) > joint ||
	       terminals_match_blank(terminals, buffer_view(text)) > 0;
}

/* The target is asked if there is a slot for the two tokens. Otherwise, any two words clash. */
static bool clash(struct terminals *terminals, size_t first, size_t second, const struct slot *slot)
{
	bool varies = terminals->tokens[first].kind || terminals->tokens[second].kind;
	bool clashes = false;
	for (size_t i = 0; i < (varies ? SPELLINGS : 1) && !clashes; i++) {
		struct buffer joined = { 0 }, parted = { 0 };
		spell(terminals, first, i == 0, &joined);
		size_t joint = joined.size;
		spell(terminals, second, i == 0, &joined);
		buffer_append(&parted, (struct bytes){ joined.data, joint });
		buffer_append_byte(&parted, ' ');
		buffer_append(&parted, bytes_from(buffer_view(&joined), joint));
		if (slot)
			clashes = !slot_accepts(terminals->query, *slot, buffer_view(&joined)) &&
			          slot_accepts(terminals->query, *slot, buffer_view(&parted));
		else
			clashes = is_word_byte(joined.data[joint - 1]) &&
			          is_word_byte(joined.data[joint]);
		clashes |= reads_on(terminals, &joined, joint);
		buffer_finish(&joined);
		buffer_finish(&parted);
	}
	return clashes;
}

/* Tests each pair of neighbours in a sentence that has not been. */
static void test_pairs(struct clashes *clashes, struct terminals *terminals,
                       const struct phrase *sentence, struct byte_set *tested)
{
	for (size_t at = 1; at < phrase_view(sentence).size; at++) {
		uint8_t first = sentence->tokens[at - 1], second = sentence->tokens[at];
		if (byte_set_has(&tested[first], second) || !terminals_accepts(terminals, sentence))
			continue;
		byte_set_add(&tested[first], second);
		struct place place = place_within(&(struct place){ 0 }, sentence, at - 1, at + 1);
		struct slot slot = terminals_spell_place(terminals, &place);
		if (clash(terminals, first, second, &slot))
			byte_set_add(&clashes->after[first], second);
	}
}

void clashes_find(struct clashes *clashes, struct terminals *terminals, const struct sketch *sketch)
{
	struct byte_set tested[TERMINALS_MAX_TOKENS] = { 0 };
	struct buffer text = { 0 };
	*clashes = (struct clashes){ 0 };
	if (!terminals->spacing.free)
		return;
	for (size_t i = 0; i < SAMPLES; i++) {
		struct tree tree = tree_sample(sketch, SKETCH_ROOT, i * SAMPLE_TOKENS / SAMPLES,
		                               terminals->rng);
		struct phrase sentence = tree_sentence(sketch, &tree);
		test_pairs(clashes, terminals, &sentence, tested);
	}
	for (size_t first = 0; first < terminals->count; first++) {
		for (unsigned second = 0; second < terminals->count; second++)
			if (!byte_set_has(&tested[first], second) &&
			    clash(terminals, first, second, NULL))
				byte_set_add(&clashes->after[first], second);
		for (size_t i = 0; i < terminals->comment_count; i++) {
			text.size = 0;
			spell(terminals, first, true, &text);
			size_t joint = text.size;
			automaton_plainest(&terminals->comments[i]->automaton, &text);
			clashes->with_comments |= reads_on(terminals, &text, joint);
		}
	}
	buffer_finish(&text);
}

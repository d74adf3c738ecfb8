/* scope.c: a scoped token is valid in some holes only because of something far above them, as
 * `this` needs a method. To learn that by counter-examples takes a copy of nearly every form. So
 * the sketch is learned with an ordinary twin for the token, and factor.c makes the copies. */
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define MISFITS_OF_A_SCOPED_TOKEN 5 /* in holes of different forms */
#define SAMPLES_PER_HOLE 48

/* The token whose row is most like this one's. */
static size_t find_twin(const struct sketch *sketch, size_t token)
{
	const struct hole_set *own = &sketch->forms[sketch->token_forms[token]].fits;
	size_t twin = token, least = SIZE_MAX;
	for (size_t other = 0; other < sketch->token_count; other++) {
		const struct hole_set *row = &sketch->forms[sketch->token_forms[other]].fits;
		size_t distance = 0;
		for (size_t hole = 0; hole < sketch->hole_count; hole++)
			distance += hole_set_has(own, hole) != hole_set_has(row, hole);
		if (other != token && distance < least) {
			twin = other;
			least = distance;
		}
	}
	return twin;
}

void syntax_note_misfit(struct syntax *syntax, struct cell cell)
{
	const struct form *form = &syntax->sketch->forms[cell.form];
	size_t token = form->phrase.tokens[0], owner = syntax->sketch->holes[cell.hole].owner;
	if (!form_is_token(form) || syntax->terminals->tokens[token].kind ||
	    syntax->scope.is_known ||
	    !hash_map_add(&syntax->seen, bytes_hash(phrase_view(&form->phrase), 2 + owner)) ||
	    ++*hash_map_at(&syntax->seen, bytes_hash(phrase_view(&form->phrase), 1)) <
	            MISFITS_OF_A_SCOPED_TOKEN)
		return;
	size_t twin = find_twin(syntax->sketch, token);
	if (twin != token) {
		syntax->scope = (struct scope){ true, (uint8_t)token, (uint8_t)twin };
		syntax->terminals->tokens[token].twin = (uint8_t)twin;
		syntax->is_stale = true;
	}
}

bool syntax_is_in_scope(struct syntax *syntax, size_t hole)
{
	const struct sketch *sketch = syntax->sketch;
	if (!syntax->scope.is_known || syntax->is_stale)
		return false;
	struct phrases sentences = { 0 };
	size_t twin = sketch->token_forms[syntax->scope.twin];
	struct tree leaf = tree_of_cell(
		sketch, (struct cell){ hole, sketch->token_forms[syntax->scope.token] });
	for (size_t i = 0; i < SAMPLES_PER_HOLE; i++) {
		struct tree tree = tree_sample(sketch, hole, SMALL_TREE_TOKENS, syntax->rng);
		size_t node = 0;
		while (node < tree.count &&
		       !sketch_has(sketch, (struct cell){ tree.nodes[node].hole, twin }))
			node++;
		if (node < tree.count && tree_graft(sketch, &tree, node, &leaf))
			phrases_add(&sentences, tree_sentence(sketch, &tree));
	}
	return sentences.count > 0 && terminals_percent_valid(syntax->terminals, &sentences) > 50;
}

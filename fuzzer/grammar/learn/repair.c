#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define BATCH 128
#define MAX_SAMPLE_TOKENS 40
#define GUILT_SAMPLES 32
#define RESPELLINGS 32
#define MAX_CLASS_SPLITS 12

/* A sentence with a spelling of its own for each token. */
struct spelling {
	struct buffer text;
	size_t starts[PHRASE_MAX_TOKENS], ends[PHRASE_MAX_TOKENS];
};

static void spell_randomly(const struct lexicon *lexicon, const struct phrase *sentence,
                           struct spelling *spelling)
{
	spelling->text.size = 0;
	for (size_t i = 0; i < sentence->count; i++) {
		if (i > 0 ? lexicon->spacing.free : lexicon->spacing.leading)
			buffer_append_byte(&spelling->text, ' ');
		spelling->starts[i] = spelling->text.size;
		lexicon_spell_randomly(lexicon, sentence->tokens[i], &spelling->text);
		spelling->ends[i] = spelling->text.size;
	}
}

static bool is_rejected(struct syntax *syntax, const struct tree *tree)
{
	struct phrase sentence = tree_sentence(syntax->sketch, tree);
	return phrase_fits(&sentence) && !lexicon_accepts(syntax->lexicon, &sentence);
}

static size_t count_unusual(const struct sketch *sketch, const struct tree *tree, size_t start,
                            size_t end)
{
	size_t count = 0;
	for (size_t node = start; node < end; node++)
		count += !sketch_is_usual(sketch, tree_cell(tree, node));
	return count;
}

/* Moves on to the tree with a branch at a node, if that is plainer and still rejected. */
static bool try_graft(struct syntax *syntax, struct tree *tree, size_t node,
                      const struct tree *branch)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree trial;
	if (!sketch_has(sketch, (struct cell){ tree->nodes[node].hole, branch->nodes[0].form }) ||
	    !tree_graft(sketch, tree, node, branch, &trial))
		return false;
	size_t before = count_unusual(sketch, tree, 0, tree->count);
	size_t after = count_unusual(sketch, &trial, 0, trial.count);
	if (after > before || (after == before && trial.count >= tree->count) ||
	    !is_rejected(syntax, &trial))
		return false;
	*tree = trial;
	return true;
}

static bool simplify_node(struct syntax *syntax, struct tree *tree, size_t node)
{
	const struct sketch *sketch = syntax->sketch;
	struct tree branch = tree_below(sketch, tree, node);
	if (node > 0 && branch.count > 1 && is_rejected(syntax, &branch)) {
		*tree = branch;
		return true;
	}
	size_t hole = tree->nodes[node].hole;
	if (hole != SKETCH_ROOT) {
		branch = tree_of_cell(sketch, (struct cell){ hole, sketch->holes[hole].usual });
		if (try_graft(syntax, tree, node, &branch))
			return true;
	}
	for (size_t below = node + 1, end = tree_skip(sketch, tree, node); below < end; below++) {
		branch = tree_below(sketch, tree, below);
		if (try_graft(syntax, tree, node, &branch))
			return true;
	}
	return false;
}

static void simplify(struct syntax *syntax, struct tree *tree)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t node = 0; node < tree->count; node++)
			changed |= simplify_node(syntax, tree, node);
	}
}

/* A sentence that is mostly valid with other spellings, say one that declares a name twice, breaks
 * no rule of the syntax. */
static bool is_chance(struct syntax *syntax, const struct phrase *sentence)
{
	struct questions *questions = syntax->lexicon->questions;
	struct spelling spelling = { 0 };
	size_t tries = 8, accepted = 0;
	for (size_t i = 0; i < tries; i++) {
		spell_randomly(syntax->lexicon, sentence, &spelling);
		accepted += questions_accept(questions, buffer_view(&spelling.text));
	}
	buffer_finish(&spelling.text);
	return accepted * 4 >= tries * 3 && !syntax->lexicon->spacing.ignores_tail;
}

/* How many of the sentences around a cell are rejected. */
static size_t measure_guilt(struct syntax *syntax, struct cell cell)
{
	struct phrases sentences = { 0 };
	for (size_t i = 0; i < GUILT_SAMPLES; i++)
		phrases_add(&sentences, sketch_sample_near(syntax->sketch, cell, syntax->rng));
	const uint8_t *answers = lexicon_ask(syntax->lexicon, &sentences);
	size_t rejected = 0;
	for (size_t i = 0; i < sentences.count; i++)
		rejected += answers[i] != ANSWER_YES && phrase_fits(&sentences.items[i]);
	free(sentences.items);
	return rejected;
}

static size_t count_occurrences(const struct tree *tree, struct cell cell)
{
	size_t count = 0;
	for (size_t node = 0; node < tree->count; node++)
		count += tree->nodes[node].hole == cell.hole && tree->nodes[node].form == cell.form;
	return count;
}

/* Every unusual cell of the tree has a part in the rejection. The most guilty goes, among those
 * that are innermost (as in fitting), mostly wrong, or not needed anyway. */
static bool blame(struct syntax *syntax, const struct tree *tree)
{
	const struct sketch *sketch = syntax->sketch;
	size_t culprit = 0, most = 0;
	for (size_t node = 0; node < tree->count; node++) {
		struct cell cell = tree_cell(tree, node);
		if (cell.hole == SKETCH_ROOT || sketch_is_usual(sketch, cell))
			continue;
		size_t guilt = 1 + measure_guilt(syntax, cell);
		bool suspect =
			!count_unusual(sketch, tree, node + 1, tree_skip(sketch, tree, node)) ||
			guilt > GUILT_SAMPLES * 3 / 4;
		if (syntax_is_redundant(syntax, cell))
			guilt += GUILT_SAMPLES / 4;
		else if (!suspect)
			continue;
		guilt += (count_occurrences(tree, cell) - 1) * GUILT_SAMPLES / 2;
		if (guilt >= most) {
			culprit = node;
			most = guilt;
		}
	}
	if (most == 0 || syntax_is_over(syntax))
		return false;
	syntax_drop(syntax, tree_cell(tree, culprit));
	syntax_note_blame(syntax, tree_cell(tree, culprit));
	return true;
}

static bool repair_tree(struct syntax *syntax, struct tree *tree)
{
	for (size_t node = 0; node < tree->count; node++)
		if (!sketch_has(syntax->sketch, tree_cell(tree, node)))
			return false;
	simplify(syntax, tree);
	struct phrase sentence = tree_sentence(syntax->sketch, tree);
	return !is_chance(syntax, &sentence) && blame(syntax, tree);
}

/* Sets `stranger` to the shortest rejected spelling, and says whether many are rejected. */
static bool is_stricter(struct syntax *syntax, size_t token, struct surroundings around,
                        struct buffer *stranger)
{
	struct buffer text = { 0 };
	size_t rejected = 0;
	for (size_t i = 0; i < RESPELLINGS; i++) {
		text.size = 0;
		lexicon_spell_randomly(syntax->lexicon, token, &text);
		if (questions_accept_within(syntax->lexicon->questions, around, buffer_view(&text)))
			continue;
		if (rejected++ == 0 || text.size < stranger->size) {
			stranger->size = 0;
			buffer_append(stranger, buffer_view(&text));
		}
	}
	buffer_finish(&text);
	return rejected * 8 >= RESPELLINGS;
}

/* The token keeps the part of its class that the place takes. The whole class becomes a new token,
 * which stands in questions as one of the others, and so fits only where those do. */
static bool split_class(struct syntax *syntax, size_t token, struct surroundings around)
{
	struct lexicon *lexicon = syntax->lexicon;
	struct lexeme *lexeme = &lexicon->tokens[token];
	struct buffer stranger = { 0 };
	struct token_class *part = NULL;
	if (lexicon->count < LEXICON_MAX_TOKENS && is_stricter(syntax, token, around, &stranger)) {
		syntax->class_splits++;
		struct sighting sighting = { .around = around, .text = buffer_view(&lexeme->text) };
		part = token_class_create_part(lexeme->kind, &sighting, syntax->rng);
	}
	if (part) {
		lexicon_add(lexicon, buffer_view(&stranger), lexeme->kind);
		lexeme->kind = part;
		lexeme->initials.size = 0;
		syntax_fit_tokens(syntax);
	}
	buffer_finish(&stranger);
	return part != NULL;
}

/* For a valid sentence with a rejected spelling: finds a token whose spelling alone does that. */
static bool repair_spelling(struct syntax *syntax, const struct phrase *sentence,
                            const struct spelling *spelling)
{
	struct lexicon *lexicon = syntax->lexicon;
	struct buffer plain = { 0 };
	lexicon_spell(lexicon, sentence, &plain);
	bool repaired = false;
	for (size_t i = 0, start = lexicon->spacing.leading; i < sentence->count && !repaired;
	     i++) {
		const struct lexeme *lexeme = &lexicon->tokens[sentence->tokens[i]];
		struct surroundings around =
			surroundings_of(buffer_view(&plain), start, start + lexeme->text.size);
		struct bytes text = bytes_slice(buffer_view(&spelling->text), spelling->starts[i],
		                                spelling->ends[i]);
		start += lexeme->text.size + lexicon->spacing.free;
		repaired = lexeme->kind && syntax->class_splits < MAX_CLASS_SPLITS &&
		           !questions_accept_within(lexicon->questions, around, text) &&
		           split_class(syntax, sentence->tokens[i], around);
	}
	buffer_finish(&plain);
	return repaired;
}

struct trial {
	struct tree tree;
	struct phrase sentence;
	struct spelling spelling;
	bool accepted;
};

static size_t repair_batch(struct syntax *syntax, size_t first_form, struct trial *trials)
{
	struct questions *questions = syntax->lexicon->questions;
	for (size_t i = 0; i < BATCH; i++) {
		struct trial *trial = &trials[i];
		size_t form = first_form +
		              rng_below(syntax->rng, syntax->sketch->form_count - first_form);
		trial->tree = i % 4 ? tree_sample_around(syntax->sketch, form, syntax->rng)
		                    : tree_sample(syntax->sketch, MAX_SAMPLE_TOKENS, syntax->rng);
		trial->sentence = tree_sentence(syntax->sketch, &trial->tree);
		if (!phrase_fits(&trial->sentence))
			trial->sentence.count = 0;
		spell_randomly(syntax->lexicon, &trial->sentence, &trial->spelling);
		struct bytes text = buffer_view(&trial->spelling.text);
		questions_add(questions, &text, 1);
	}
	const uint8_t *answers = questions_ask(questions);
	for (size_t i = 0; i < BATCH; i++)
		trials[i].accepted = answers[i] == ANSWER_YES;
	size_t repairs = 0;
	for (size_t i = 0; i < BATCH && !syntax_is_over(syntax); i++) {
		if (trials[i].accepted)
			continue;
		if (is_rejected(syntax, &trials[i].tree))
			repairs += repair_tree(syntax, &trials[i].tree);
		else
			repairs +=
				repair_spelling(syntax, &trials[i].sentence, &trials[i].spelling);
	}
	return repairs;
}

size_t syntax_repair(struct syntax *syntax, size_t first_form, size_t sentence_count)
{
	if (syntax->sketch->holes[SKETCH_ROOT].filler_count == 0)
		return 0;
	struct trial *trials = alloc_zeroed(BATCH, sizeof *trials);
	size_t repairs = 0;
	for (size_t done = 0; done < sentence_count && !syntax_is_over(syntax); done += BATCH)
		repairs += repair_batch(syntax, first_form, trials);
	for (size_t i = 0; i < BATCH; i++)
		buffer_finish(&trials[i].spelling.text);
	free(trials);
	return repairs;
}

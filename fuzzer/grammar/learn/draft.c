#include "grammar/learn/draft.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "grammar/cfg/left_recursion.h"
#include "grammar/cfg/recogniser.h"
#include "grammar/cfg/sampler.h"
#include "grammar/cfg/tidy.h"
#include "grammar/learn/factor.h"
#include "grammar/learn/spell_out.h"

#define MAX_COVERAGE_INPUTS 300
#define MAX_COVERAGE_BYTES 120
#define MAX_LISTED_INPUTS 100

void learned_finish(struct learned *learned)
{
	grammar_finish(&learned->full);
	grammar_finish(&learned->brief);
	buffer_finish(&learned->notes);
	*learned = (struct learned){ 0 };
}

static struct score measure_precision(const struct grammar *grammar, struct questions *questions,
                                      struct rng *rng)
{
	struct error unused;
	struct sampler *sampler = sampler_create(grammar, SAMPLER_DEFAULT_MAX_BYTES, &unused);
	struct score score = { .tried = sampler ? LEARNER_PRECISION_SAMPLES : 0 };
	for (size_t i = 0; i < score.tried; i++) {
		struct bytes sample = sampler_next(sampler, rng);
		questions_add(questions, &sample, 1);
	}
	const uint8_t *answers = questions_ask(questions);
	for (size_t i = 0; i < score.tried; i++)
		score.passed += answers[i] == ANSWER_YES;
	sampler_destroy(sampler);
	return questions->over ? (struct score){ 0 } : score;
}

/* On an even spread of the shorter inputs, since parsing is slow. */
static struct score measure_coverage(const struct grammar *grammar, const struct bytes_list *inputs)
{
	struct recogniser *recogniser = recogniser_create(grammar);
	struct score score = { 0 };
	for (size_t i = 0; i < inputs->count; i += 1 + inputs->count / MAX_COVERAGE_INPUTS) {
		if (inputs->items[i].size <= MAX_COVERAGE_BYTES) {
			score.tried++;
			score.passed += recogniser_accepts(recogniser, inputs->items[i]);
		}
	}
	recogniser_destroy(recogniser);
	return score;
}

static double share(struct score score)
{
	return score.tried ? (double)score.passed / (double)score.tried : 0;
}

/* Precision counts for more, since the inputs are not a fair sample of the language. */
static double merit(const struct learned *learned)
{
	return share(learned->precision) * (1 + share(learned->coverage));
}

/* The target is asked about the empty input apart, since no form is empty. */
static void allow_nothing(struct lexicon *lexicon, struct grammar *grammar)
{
	if (!questions_accept(lexicon->questions, (struct bytes){ 0 }))
		return;
	const struct rule *root = &grammar->rules[GRAMMAR_START];
	struct alternative whole = root->alternatives[0];
	bool blank_alone =
		whole.count == 2 && questions_accept(lexicon->questions, bytes_of_string(" "));
	grammar_add(grammar, GRAMMAR_START, whole.symbols + 1, blank_alone);
}

static void make_brief(struct lexicon *lexicon, const struct sketch *sketch,
                       const struct clashes *clashes, struct grammar *brief)
{
	struct grammar tokens = { 0 };
	sketch_factor(sketch, &tokens);
	grammar_tidy(&tokens);
	spell_out_briefly(&tokens, lexicon, clashes, brief);
	allow_nothing(lexicon, brief);
	grammar_tidy(brief);
	grammar_finish(&tokens);
}

static void make_full(struct lexicon *lexicon, const struct sketch *sketch,
                      const struct clashes *clashes, struct grammar *full)
{
	struct grammar tokens = { 0 };
	sketch_factor(sketch, &tokens);
	grammar_tidy(&tokens);
	grammar_remove_left_recursion(&tokens);
	grammar_tidy(&tokens);
	spell_out_fully(&tokens, lexicon, clashes, full);
	allow_nothing(lexicon, full);
	grammar_tidy(full);
	grammar_finish(&tokens);
}

static void write_notes(const struct syntax *syntax, struct buffer *notes)
{
	const struct lexicon *lexicon = syntax->lexicon;
	if (lexicon->spacing.free)
		buffer_append_format(notes,
		                     "# <ws> may go between any two tokens, and must part those "
		                     "that would run together.\n");
	if (lexicon->spacing.ignores_tail)
		buffer_append_format(notes,
		                     "# The target also accepts anything after a whole input.\n");
	if (!syntax->scope.is_known || syntax->is_stale)
		return;
	buffer_append_format(notes, "# In some parts only, grammar.json also allows ");
	escape_for_display(notes, buffer_view(&lexicon->tokens[syntax->scope.token].text),
	                   SIZE_MAX);
	buffer_append_format(notes, " for ");
	escape_for_display(notes, buffer_view(&lexicon->tokens[syntax->scope.twin].text), SIZE_MAX);
	buffer_append_byte(notes, '\n');
}

static void make_grammars(struct syntax *syntax, const struct phrases *sentences,
                          struct learned *learned)
{
	struct clashes clashes;
	struct sketch *brief = syntax_prune(syntax, sentences);
	struct sketch *full = alloc_zeroed(1, sizeof *full);
	*full = *brief;
	if (!syntax->is_stale)
		syntax_restore_scoped(syntax, full);
	clashes_find(&clashes, syntax->lexicon, full);
	make_brief(syntax->lexicon, brief, &clashes, &learned->brief);
	make_full(syntax->lexicon, full, &clashes, &learned->full);
	write_notes(syntax, &learned->notes);
	free(brief);
	free(full);
}

bool draft_list(const struct bytes_list *inputs, struct learned *best)
{
	struct grammar *grammars[] = { &best->full, &best->brief };
	if (inputs->count == 0 || best->full.rule_count > 0)
		return false;
	for (size_t k = 0; k < COUNT_OF(grammars); k++) {
		grammar_add_rule(grammars[k], "start");
		for (size_t i = 0; i < size_min(inputs->count, MAX_LISTED_INPUTS); i++) {
			struct symbol text = grammar_text(grammars[k], inputs->items[i]);
			grammar_add(grammars[k], GRAMMAR_START, &text, inputs->items[i].size > 0);
		}
	}
	best->coverage = measure_coverage(&best->full, inputs);
	buffer_append_format(&best->notes, "# No structure was learned. These are valid inputs.\n");
	return true;
}

bool draft_grammar(struct syntax *syntax, const struct phrases *sentences,
                   const struct bytes_list *inputs, struct learned *best)
{
	if (syntax->sketch->holes[SKETCH_ROOT].filler_count == 0 ||
	    (best->precision.tried > 0 && syntax_is_over(syntax)))
		return false;
	struct learned learned = { 0 };
	make_grammars(syntax, sentences, &learned);
	learned.precision =
		measure_precision(&learned.full, syntax->lexicon->questions, syntax->rng);
	learned.coverage = measure_coverage(&learned.full, inputs);

	/* The later grammar has seen more, so it wins within the noise of sampling. */
	bool better = merit(&learned) >= merit(best);
	if (!better) {
		best->coverage = measure_coverage(&best->full, inputs);
		better = merit(&learned) >= 0.97 * merit(best);
	}
	learned_finish(better ? best : &learned);
	if (better)
		*best = learned;
	return better;
}

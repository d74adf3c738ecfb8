#include "grammar/learn/draft.h"

#include <stdlib.h>

#include "grammar/learn/factor.h"
#include "grammar/learn/spell_out.h"
#include "grammar/left_recursion.h"
#include "grammar/recogniser.h"
#include "grammar/sampler.h"
#include "grammar/tidy.h"

#define MAX_COVERAGE_INPUTS 300
#define MAX_COVERAGE_BYTES 120

void learned_finish(struct learned *learned)
{
	grammar_finish(&learned->full);
	grammar_finish(&learned->brief);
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

static void make_grammars(struct lexicon *lexicon, const struct sketch *sketch,
                          struct learned *learned)
{
	struct clashes clashes;
	struct grammar tokens = { 0 };
	clashes_find(&clashes, lexicon, sketch);
	sketch_factor(sketch, &tokens);
	grammar_tidy(&tokens);
	spell_out_briefly(&tokens, lexicon, &clashes, &learned->brief);
	allow_nothing(lexicon, &learned->brief);
	grammar_tidy(&learned->brief);

	grammar_remove_left_recursion(&tokens);
	grammar_tidy(&tokens);
	spell_out_fully(&tokens, lexicon, &clashes, &learned->full);
	allow_nothing(lexicon, &learned->full);
	grammar_tidy(&learned->full);
	grammar_finish(&tokens);
	learned->has_blanks = lexicon->spacing.free;
}

bool draft_grammar(struct syntax *syntax, const struct phrases *sentences,
                   const struct bytes_list *inputs, struct learned *best)
{
	bool has_best = best->full.rule_count > 0;
	if (syntax->sketch->holes[SKETCH_ROOT].filler_count == 0 ||
	    (has_best && syntax_is_over(syntax)))
		return false;
	struct learned learned = { 0 };
	struct sketch *sketch = syntax_prune(syntax, sentences);
	make_grammars(syntax->lexicon, sketch, &learned);
	free(sketch);
	learned.precision =
		measure_precision(&learned.full, syntax->lexicon->questions, syntax->rng);
	learned.coverage = measure_coverage(&learned.full, inputs);

	/* The later grammar has seen more, so it wins within the noise of sampling. */
	bool better = !has_best || merit(&learned) >= merit(best);
	if (!better) {
		best->coverage = measure_coverage(&best->full, inputs);
		better = merit(&learned) >= 0.97 * merit(best);
	}
	learned_finish(better ? best : &learned);
	if (better)
		*best = learned;
	return better;
}

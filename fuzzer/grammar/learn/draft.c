/* draft.c: make grammars of a sketch, and measure them. */
#include "base/escape.h"
#include "grammar/cfg/left_recursion.h"
#include "grammar/cfg/recogniser.h"
#include "grammar/cfg/sampler.h"
#include "grammar/cfg/tidy.h"
#include "grammar/learn/spell_out.h"
#include "grammar/learn/syntax.h"

#define MAX_COVERAGE_INPUTS 300
#define MAX_COVERAGE_BYTES 120
#define MAX_LISTED_INPUTS 100

static struct score measure_precision(const struct grammar *grammar, struct query *query,
                                      struct rng *rng)
{
	struct error unused;
	struct sampler *sampler = sampler_create(grammar, SAMPLER_DEFAULT_MAX_BYTES, &unused);
	struct batch batch = { 0 };
	while (sampler && batch.count < LEARNER_PRECISION_SAMPLES)
		batch_add_text(&batch, sampler_next(sampler, rng), 0);
	query_ask(query, &batch);
	struct score score = { batch_count_valid(&batch), batch.count };
	batch_finish(&batch);
	sampler_destroy(sampler);
	return query->stopped ? (struct score){ 0 } : score;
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

/* Precision counts for more, since the inputs are not a fair sample of the language. */
static double merit(const struct learned *learned)
{
	struct score precision = learned->precision, coverage = learned->coverage;
	return (double)precision.passed / LEARNER_PRECISION_SAMPLES *
	       (1 + (double)coverage.passed / (double)size_max(coverage.tried, 1));
}

/* The target is asked about the empty input apart, since no form is empty. */
static void allow_nothing(struct terminals *terminals, struct grammar *grammar)
{
	if (!query_accepts(terminals->query, (struct bytes){ 0 }))
		return;
	const struct rule *root = &grammar->rules[GRAMMAR_START];
	struct alternative whole = root->alternatives[0];
	bool blank_alone =
		whole.count == 2 && query_accepts(terminals->query, bytes_of_string(" "));
	grammar_add(grammar, GRAMMAR_START, whole.symbols + 1, blank_alone);
}

static void make_grammar(struct syntax *syntax, const struct clashes *clashes, bool is_full,
                         struct grammar *grammar)
{
	struct grammar tokens = { 0 };
	struct terminals *terminals = syntax->terminals;
	syntax_factor(syntax, is_full, &tokens);
	grammar_tidy(&tokens);
	if (is_full) {
		grammar_remove_left_recursion(&tokens);
		grammar_tidy(&tokens);
	}
	spell_out(&tokens, terminals, clashes, is_full, grammar);
	allow_nothing(terminals, grammar);
	grammar_tidy(grammar);
	grammar_finish(&tokens);
}

static void write_notes(const struct syntax *syntax, struct buffer *notes)
{
	const struct terminals *terminals = syntax->terminals;
	if (terminals->spacing.free)
		buffer_append_format(notes,
		                     "# <ws> may go between any two tokens, and must part those "
		                     "that would run together.\n");
	if (terminals->spacing.ignores_tail)
		buffer_append_format(notes,
		                     "# The target also accepts anything after a whole input.\n");
	if (!syntax->scope.is_known || syntax->is_stale)
		return;
	buffer_append_format(notes, "# In some parts only, grammar.json also allows ");
	escape_for_display(notes, buffer_view(&terminals->tokens[syntax->scope.token].text),
	                   SIZE_MAX);
	buffer_append_format(notes, " for ");
	escape_for_display(notes, buffer_view(&terminals->tokens[syntax->scope.twin].text),
	                   SIZE_MAX);
	buffer_append_byte(notes, '\n');
}

static void list_inputs(const struct bytes_list *inputs, struct grammar *grammar)
{
	grammar_add_rule(grammar, "start");
	for (size_t i = 0; i < size_min(inputs->count, MAX_LISTED_INPUTS); i++) {
		struct symbol text = grammar_text(grammar, inputs->items[i]);
		grammar_add(grammar, GRAMMAR_START, &text, inputs->items[i].size > 0);
	}
}

bool syntax_draft(struct syntax *syntax, const struct bytes_list *inputs, struct learned *best)
{
	bool is_empty = syntax->sketch->holes[SKETCH_ROOT].filler_count == 0;
	if (is_empty ? inputs->count == 0 || best->full.rule_count > 0
	             : best->precision.tried > 0 && syntax_is_over(syntax))
		return false;
	struct learned learned = { 0 };
	if (is_empty) {
		list_inputs(inputs, &learned.brief);
		list_inputs(inputs, &learned.full);
		buffer_append_format(&learned.notes,
		                     "# No structure was learned. These are valid inputs.\n");
	} else {
		struct clashes clashes;
		clashes_find(&clashes, syntax->terminals, syntax->sketch);
		make_grammar(syntax, &clashes, false, &learned.brief);
		make_grammar(syntax, &clashes, true, &learned.full);
		write_notes(syntax, &learned.notes);
		learned.precision =
			measure_precision(&learned.full, syntax->terminals->query, syntax->rng);
	}
	learned.coverage = measure_coverage(&learned.full, inputs);
	if (merit(&learned) < merit(best))
		best->coverage = measure_coverage(&best->full, inputs);
	/* The later grammar has seen more, so it wins within the noise of sampling. */
	bool better = merit(&learned) >= 0.97 * merit(best);
	learned_finish(better ? best : &learned);
	if (better)
		*best = learned;
	return better;
}

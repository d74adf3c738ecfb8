#include "search/moves/visit.h"

#include "search/moves/confirm.h"

#define FAMILIAR_HANDICAP 5
#define ORDINARY_DOUBT 2
#define LEAST_TO_GENERALISE 6
#define WIDEST_FIELD 10

bool visit_takes_share(const struct visit *visit, enum symbol_kind kind, size_t percent)
{
	size_t asked = 0;
	size_t viable = 0;
	for (size_t i = 1; i < visit->slate->count; i++) {
		if (visit->vocabulary->symbols[visit->slate->items[i].tag].kind == kind) {
			asked++;
			viable += is_viable(slate_answer(visit->slate, i));
		}
	}
	return asked >= LEAST_TO_GENERALISE && viable * 100 >= asked * percent;
}

void visit_ask_symbols(struct visit *visit, size_t first, bool only_spokesmen)
{
	const struct vocabulary *vocabulary = visit->vocabulary;
	struct slate *slate = visit->slate;
	slate_clear(slate);
	slate_add(slate, visit->text, NO_BYTES, NO_BYTES, SYMBOL_EDGE);
	for (size_t symbol = first; symbol < vocabulary->count; symbol++) {
		if (only_spokesmen && visit->survey->landmarks.is_spoken_for[symbol])
			continue;
		slate_write(slate, visit->text);
		vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
		slate_end(slate, symbol);
	}
	asker_ask(&visit->knowledge->asker, slate);

	/* Where everything is viable but junk is not, the target may judge several bytes at once.
	 */
	visit->is_deferred =
		visit_takes_share(visit, KIND_BYTE, 95) && !is_valid(slate_answer(slate, 0));
	confirm_answers(visit->knowledge, slate, visit->is_deferred);
	visit->takes_any_keyword = visit_takes_share(visit, KIND_KEYWORD, 95);

	visit->ways_on = 0;
	for (size_t i = 0; i < slate->count; i++) {
		size_t symbol = slate->items[i].tag;
		visit->answers[symbol] = slate_answer(slate, i);
		visit->ways_on += i > 0 && is_viable(slate_answer(slate, i)) &&
		                  !is_white(&vocabulary->symbols[symbol]) &&
		                  !symbol_opens_region(vocabulary, symbol, visit->context.last) &&
		                  !is_often_a_dead_end(&vocabulary->symbols[symbol]);
	}
}

/* Whether the symbol does nothing here that a plainer one does not. */
static bool is_redundant(const struct visit *visit, size_t symbol)
{
	const struct symbol *entry = &visit->vocabulary->symbols[symbol];
	if (entry->text.data[0] == '\t')
		return answers_alike(visit->answers[symbol], visit->answers[SYMBOL_SPACE]);
	bool is_like_a_name =
		entry->kind == KIND_KEYWORD
			? entry->kin == SYMBOL_NAME || visit->takes_any_keyword
			: symbol == SYMBOL_CAPITAL_NAME ||
				  (entry->kind == KIND_BYTE && entry->seen &&
	                           visit->vocabulary->name_bytes[entry->text.data[0]]);
	return is_like_a_name &&

	       answers_alike(visit->answers[symbol], visit->answers[SYMBOL_NAME]);
}

/* Each step away from what is known to be alive is a chance to have been misled. */
static unsigned doubt_of_followers(const struct visit *visit, bool is_forced)
{
	unsigned doubt =
		visit->place->is_alive
			? 0
			: visit->place->doubt +
				  (is_forced || visit->place->doubt >= ORDINARY_DOUBT ? 0U : 1U);
	return visit->is_deferred || visit->is_suspect ? doubt + FAMILIAR_HANDICAP : doubt;
}

/* From a new state, or from one that forces the way on, every step is worth following. */
static void offer_follower(struct visit *visit, size_t symbol, struct bytes text)
{
	const struct symbol *entry = &visit->vocabulary->symbols[symbol];
	struct answer answer = visit->answers[symbol];
	bool is_forced =
		visit->ways_on <= FEW_WAYS_ON && frontier_goal(visit->vocabulary, &visit->context);
	struct arrival arrival = {
		.context = context_after(visit->vocabulary, text),
		.answer = answer,
		.handicap = FAMILIAR_HANDICAP,
		.doubt = is_valid(answer) ? 0 : doubt_of_followers(visit, is_forced),
	};
	if (!is_white(entry) || answer.kind != visit->answers[SYMBOL_EDGE].kind) {
		if (visit->is_new && !visit->survey->landmarks.is_spoken_for[symbol])
			arrival.worst_rank = RANK_CONSTRUCT;
		bool is_wanted = entry->kind == KIND_KEYWORD && !entry->seen &&
		                 visit->place->is_alive && visit->place->rank <= RANK_CONSTRUCT;
		bool is_plain_operand = (symbol == SYMBOL_NAME || symbol == SYMBOL_NUMBER) &&
		                        visit->context.last == visit->place->goal;
		/* This is what sets the new state apart, which also shows that the prefix is alive.
		 */
		struct model_view view = model_view(&visit->knowledge->model, &visit->context, 0);
		bool is_distinctive = arrival.worst_rank && visit->ways_on <= 4 * FEW_WAYS_ON &&
		                      model_is_surprised(&view, symbol);
		if (is_distinctive && !visit->is_suspect && !visit->is_deferred)
			arrival.doubt = 0;
		if (is_wanted || is_plain_operand || is_distinctive ||
		    (is_forced && (visit->ways_on == 0 || !is_often_a_dead_end(entry))))
			arrival.worst_rank = RANK_EXAMPLE;
		if (arrival.worst_rank ||
		    (visit->place->rank <= RANK_EXAMPLE + 1 && visit->context.keyword))
			arrival.handicap = 0;
	}
	frontier_offer(&visit->knowledge->frontier, visit->vocabulary, text, &arrival);
}

/* Some targets blame an unfinished construct in a way that looks final. A rejection unlike any
 * before it, on the way to a goal, gets the benefit of the doubt. */
static bool is_new_objection(struct visit *visit, struct answer answer)
{
	return answer.kind == VERDICT_INCORRECT && answer.signature &&
	       hash_map_add(&visit->survey->tested,
	                    fact_key(TESTED_OBJECTION, answer.signature, 0, 0)) &&
	       visit->context.keyword && !visit->vocabulary->symbols[visit->context.keyword].seen &&
	       visit->ways_on <= FEW_WAYS_ON;
}

void visit_offer_followers(struct visit *visit)
{
	for (size_t i = 1; i < visit->slate->count; i++) {
		size_t symbol = visit->slate->items[i].tag;
		if (is_new_objection(visit, visit->answers[symbol]))
			visit->answers[symbol].kind = VERDICT_INCOMPLETE;
		if (is_viable(visit->answers[symbol]) && !is_redundant(visit, symbol))
			offer_follower(visit, symbol, slate_text(visit->slate, i));
	}
}

void visit_lengthen_field(struct visit *visit)
{
	struct slate *slate = visit->slate;
	slate_clear(slate);
	for (size_t extra = 1; extra < WIDEST_FIELD; extra++) {
		slate_write(slate, visit->text);
		for (size_t i = 0; i < extra; i++)
			buffer_append_byte(&slate->text, visit->text.data[visit->text.size - 1]);
		slate_end(slate, 0);
	}
	asker_ask(&visit->knowledge->asker, slate);
	size_t full = 0;
	while (full < slate->count && is_viable(slate_answer(slate, full)))
		full++;
	if (full == 0 || full == slate->count)
		return;
	struct arrival arrival = { .context = visit->context,
		                   .answer = slate_answer(slate, full - 1),
		                   .worst_rank = RANK_EXAMPLE,
		                   .doubt = visit->place->doubt };
	frontier_offer(&visit->knowledge->frontier, visit->vocabulary, slate_text(slate, full - 1),
	               &arrival);
}

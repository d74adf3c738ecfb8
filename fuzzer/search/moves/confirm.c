#include "search/moves/confirm.h"

#include "base/ascii.h"

/* Long enough for a target that judges several bytes at once. */
#define SPACES bytes_of_string("        ")

/* Punctuation may rightly insist on what comes straight after it, so it is suspected only where
 * names are judged late too. */
static bool may_mislead(const struct vocabulary *vocabulary, size_t symbol)
{
	const struct symbol *entry = &vocabulary->symbols[symbol];
	if (!vocabulary->has_spaces || !is_graphic(entry->text.data[0]) || entry->region ||
	    entry->opens)
		return false;
	return is_word_byte(entry->text.data[0]) ||
	       often_misleads(&vocabulary->symbols[SYMBOL_NAME]);
}

static void add_checks(struct slate *checks, struct bytes text, size_t tag)
{
	slate_add(checks, text, SPACES, NO_BYTES, tag);
	slate_add(checks, text, bytes_of_string(is_word_byte(text.data[text.size - 1]) ? "" : "a"),
	          SPACES, tag);
}

static bool checks_failed(const struct slate *checks, size_t first)
{
	return !is_viable(slate_answer(checks, first)) &&
	       !is_viable(slate_answer(checks, first + 1));
}

static void note_check(struct symbol *symbol, bool failed)
{
	symbol->space_trials++;
	symbol->space_failures += failed;
}

void confirm_answers(struct knowledge *knowledge, struct slate *slate, bool all)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct slate checks = { 0 };
	for (size_t i = 0; i < slate->count; i++) {
		size_t symbol = slate->items[i].tag;
		bool is_suspect = all ? vocabulary->has_spaces
		                      : often_misleads(&vocabulary->symbols[symbol]) &&
		                                  may_mislead(vocabulary, symbol);
		if (is_suspect && symbol != SYMBOL_EDGE &&
		    slate_answer(slate, i).kind == VERDICT_INCOMPLETE)
			add_checks(&checks, slate_text(slate, i), i);
	}
	asker_ask(&knowledge->asker, &checks);
	for (size_t i = 0; i < checks.count; i += 2) {
		struct candidate *candidate = &slate->items[checks.items[i].tag];
		if (!all)
			note_check(&vocabulary->symbols[candidate->tag], checks_failed(&checks, i));
		if (checks_failed(&checks, i))
			candidate->answer.kind = VERDICT_INCORRECT;
	}
	slate_finish(&checks);
}

bool confirm_place(struct knowledge *knowledge, struct bytes text, const struct context *context)
{
	if (context->last == SYMBOL_FILLER)
		return false;
	if (context->spaced || !may_mislead(&knowledge->vocabulary, context->last) ||
	    is_valid(asker_recall(&knowledge->asker, text, NO_BYTES)))
		return true;
	struct slate checks = { 0 };
	add_checks(&checks, text, 0);
	asker_ask(&knowledge->asker, &checks);
	bool failed = checks_failed(&checks, 0);
	note_check(&knowledge->vocabulary.symbols[context->last], failed);
	slate_finish(&checks);
	/* A rare failure is more likely the fault of the space than of the prefix. */
	return !failed || !often_misleads(&knowledge->vocabulary.symbols[context->last]);
}

/* syntax.h: what the steps that learn a sketch share, and the steps themselves. */
#pragma once
#include "grammar/learn/learned.h"
#include "grammar/learn/spans.h"
#include "grammar/learn/terminals.h"

/* See scope.c. */
struct scope {
	bool is_known;
	uint8_t token, twin;
};

struct syntax {
	struct terminals *terminals;
	struct sketch *sketch;
	struct spans *spans;
	struct rng *rng;
	struct phrases sentences; /* those of the inputs, and all others that have been explained */
	struct phrases agenda;    /* valid sentences that the sketch may not give */
	struct cells valid_cells; /* set or not, their shortest sentences are accepted */
	/* By their hashes: the sentences, the cells that have had their chance, and the misfits. */
	struct hash_map seen;
	struct scope scope;
	bool is_stale; /* the scope has just become known, so the sketch must begin again */
};

static inline bool syntax_is_over(const struct syntax *syntax)
{
	return syntax->terminals->query->stopped;
}

static inline bool syntax_parses(struct syntax *syntax, const struct phrase *sentence)
{
	return spans_parse(syntax->spans, syntax->sketch, sentence);
}

/* Whether a valid sentence has something to teach: it does not parse, even with twins put in. */
static inline bool syntax_is_novel(struct syntax *syntax, struct phrase sentence)
{
	return sentence.count > 0 && !syntax_parses(syntax, &sentence) &&
	       !(terminals_use_twins(syntax->terminals, &sentence) &&
	         syntax_parses(syntax, &sentence));
}

/* fit.c: fill in the table. */

/* Gives a form to each token that has none, and tries it in every hole. */
void syntax_fit_tokens(struct syntax *syntax);

/* Tries a new form in every hole, and every form in its holes. */
void syntax_fit_form(struct syntax *syntax, size_t number);

/* Whether a phrase in a hole goes with what fits the holes beside it, and leaves the hole's owner
 * valid wherever that fits. */
bool syntax_suits(struct syntax *syntax, size_t hole, const struct phrase *phrase);

/* Whether the hole stands for a part of speech, and not just for a keyword or an operator. */
bool syntax_is_roomy(const struct syntax *syntax, size_t number);

/* After spans_look_outside: sets a valid cell with which that sentence parses, if one fits. */
bool syntax_revive(struct syntax *syntax, size_t token_count);

/* explain.c: learn from a valid sentence that does not parse. Cuts it down to one novelty, and adds
 * a form for that. False if no form could be added. */
bool syntax_explain(struct syntax *syntax, struct phrase sentence);

/* compose.c: adds and fits the form for a phrase that suits a hole, and forms for some of its
 * parts. False if the sketch is full or the work is over. */
bool syntax_compose(struct syntax *syntax, const struct phrase *phrase, size_t hole);

/* Whether each bracket in the phrase has its partner there. */
bool syntax_is_balanced(const struct syntax *syntax, const struct phrase *phrase);

/* repair.c: tests random sentences around the forms from `first_form` on, and for each that the
 * target rejects drops the cell that is to blame. Returns how many it dropped. */
size_t syntax_repair(struct syntax *syntax, size_t first_form, size_t sentence_count);

/* explore.c: look for valid sentences that do not parse, and put them on the agenda. */

/* By small edits to the first sentence of a form. */
void syntax_try_edits(struct syntax *syntax, size_t number);

/* By random sentences that use a valid cell which is not set. */
void syntax_try_unset_cells(struct syntax *syntax);

/* scope.c: cope with one token whose validity rests on something far above it. */

/* Hears of each cell that is dropped with no other, and so finds that token. */
void syntax_note_misfit(struct syntax *syntax, struct cell cell);

/* Whether that token is mostly accepted where its twin may stand, at or below a hole. */
bool syntax_is_in_scope(struct syntax *syntax, size_t hole);

/* guess.c: look for tokens that no input has shown. */

/* Tries each mark before a hole. In the hole it tries the tokens, and marks alone, in pairs and
 * with words or numbers. Appends the texts that are accepted. */
void syntax_guess_tokens(struct syntax *syntax, size_t hole, const struct bytes_list *tokens,
                         struct bytes_list *inputs);

/* Makes a token of each word that is viable after a form, where nonsense is not. */
void syntax_guess_keywords(struct syntax *syntax, size_t form, const struct bytes_list *words);

/* factor.c: fills an empty grammar with a grammar of tokens. The id of each text symbol is a
 * token's number, and there are no texts, no sets and no empty alternatives. */
void syntax_factor(struct syntax *syntax, bool with_scope, struct grammar *grammar);

/* draft.c: replaces `best` if the sketch's grammar scores no worse, and says whether it did. The
 * grammar of an empty sketch lists the first few inputs. */
bool syntax_draft(struct syntax *syntax, const struct bytes_list *inputs, struct learned *best);

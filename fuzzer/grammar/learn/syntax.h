/* syntax.h: what the steps that learn a sketch share, and the steps themselves. */
#pragma once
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
	struct hash_map sentence_hashes;
	struct phrases agenda; /* valid sentences that the sketch may not give */
	/* Cells that the target accepts, but whose shortest sentences parse without them. Most are
	 * accepted only because they are read another way, so they wait until they are needed. */
	struct cells spares;
	struct scope scope;
	struct hash_map blames; /* see syntax_note_blame */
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

/* Sets a spare cell with which the sentence parses, if there is one that suits. */
bool syntax_revive(struct syntax *syntax, const struct phrase *sentence);

/* Whether the shortest sentence of a cell that is set parses without it. */
bool syntax_is_redundant(struct syntax *syntax, struct cell cell);

/* Takes a cell out, and puts its shortest sentence on the agenda. */
void syntax_drop(struct syntax *syntax, struct cell cell);

/* explain.c: learn from a valid sentence that does not parse. Cuts it down to one novelty, and adds
 * a form for that. False if no form could be added. */
bool syntax_explain(struct syntax *syntax, const struct phrase *sentence);

/* cut_down.c: the first of those steps. */
void syntax_cut_down(struct syntax *syntax, struct phrase *sentence);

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

/* By trying sentences that need a spare cell, or that would if the sketch lacked another. */
void syntax_try_spares(struct syntax *syntax);

/* scope.c: cope with one token whose validity rests on something far above it. */

/* Hears of each cell that a repair has dropped, and so finds that token. */
void syntax_note_blame(struct syntax *syntax, struct cell cell);

/* Brings the token back into a finished copy of the sketch. */
void syntax_restore_scoped(struct syntax *syntax, struct sketch *sketch);

/* guess.c: look for tokens that no input has shown. */

/* Tries marks in a hole, alone, in pairs and with words or numbers, and appends the texts that are
 * accepted. */
void syntax_guess_tokens(struct syntax *syntax, size_t hole, struct bytes_list *inputs);

/* prune.c: a copy of the sketch without the forms that only restate others. Release with free. */
struct sketch *syntax_prune(struct syntax *syntax);

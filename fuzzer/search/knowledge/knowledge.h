/* knowledge.h: all that the auto strategy has learned of the language, shared by its moves. */
#pragma once
#include "search/guided/feedback.h"
#include "search/knowledge/asker.h"
#include "search/knowledge/corpus.h"
#include "search/knowledge/curator.h"
#include "search/knowledge/frontier.h"
#include "search/knowledge/model.h"
#include "search/knowledge/sites.h"

/* What discoveries are worth, when the budget is shared among the moves. */
#define GAIN_TOKEN 400
#define GAIN_NAME 40
#define GAIN_CONTEXT 20
#define GAIN_DETAIL 1

struct knowledge {
	const struct search_setup *setup;
	struct rng rng;
	struct asker asker;
	struct vocabulary vocabulary;
	struct model model;
	struct frontier frontier;
	struct corpus corpus;
	struct sites sites;
	struct curator curator;
	struct feedback feedback;
	struct hash_map hints;  /* of a signature, to the symbols that it asks for, 16 bits each */
	struct hash_map blames; /* of a text's hash, to the number of hangs put down to it */
				/* Valid inputs that end in a known name, and so may be called. */
	struct bytes_list callees;
	struct hash_map reported; /* tokens, and callees */
	uint64_t gain;
};

struct knowledge *knowledge_create(const struct search_setup *setup);
void knowledge_destroy(struct knowledge *knowledge);

/* Adds a keyword or an operator, and returns its symbol as vocabulary_add does. If `certain`, the
 * listener hears of it now; otherwise once it is seen in a valid input. */
uint16_t knowledge_learn_token(struct knowledge *knowledge, struct bytes text, bool certain);

/* The listener hears of it once it is seen in a valid input. */
void knowledge_learn_name(struct knowledge *knowledge, struct bytes name);

/* The valid input ends in a known name of that size. Keeps the first for each name, and each
 * member. */
void knowledge_learn_callee(struct knowledge *knowledge, struct bytes input, size_t name_size);

/* Tells the listener of a token, unless it has heard of it. */
void knowledge_report(struct knowledge *knowledge, struct bytes token);

/* Adds a site for words after the prefix and, unless the plan has text after it, one for operators.
 */
void knowledge_add_sites_after(struct knowledge *knowledge, struct bytes prefix,
                               struct site_plan plan);

/* Offers a prefix to the frontier, if the answer says that it is viable and unfinished. */
void knowledge_offer_prefix(struct knowledge *knowledge, struct bytes text, struct answer answer,
                            unsigned handicap);

/* Likewise for a prefix that no survey led to, and that may be lost inside a string or a comment.
 * It is near alive if all but its last token begins a valid input. */
void knowledge_offer_stray_prefix(struct knowledge *knowledge, struct bytes text,
                                  struct answer answer, bool is_near_alive);

/* Text that no grammar accepts, so a target that does is not parsing it. The second form is for
 * regions that the first would close. */
#define JUNK_MARK bytes_of_string(",,=;") /* in both */
#define JUNK bytes_of_string(" )))) ] ] ,,=;")
#define OTHER_JUNK bytes_of_string(" )))) ,,=;")

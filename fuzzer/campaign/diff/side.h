/* side.h: one of two targets that are being compared: its replies, and the turns that its code
 * takes on an input but has never taken on one that both targets accept. A turn is one outcome of
 * one comparison. */
#pragma once
#include "target/oracle.h"

#define SIDE_MAX_TURNS 32

enum reply_kind {
	REPLY_NONE, /* a crash, a time-out, a mere warning, or an input that cannot be delivered */
	REPLY_ACCEPTS,
	REPLY_REJECTS,
};

struct reply {
	enum reply_kind kind;
	uint64_t message; /* a rejection's signature */
};

/* The first few, in the order in which they were first taken. */
struct turns {
	uint64_t items[SIDE_MAX_TURNS];
	size_t count;
};

struct side {
	struct oracle *oracle;
	struct reader *reader;
	struct hash_map usual_turns;
	bool fails_by_status; /* so a complaint with status 0 is a mere warning */
	uint64_t runs;        /* that these functions have made */
};

/* Borrows an oracle that has its adapter, and runs the target once. An inferred adapter may take a
 * warning for a rejection, but two targets do not disagree if both exit with 0. */
void side_init(struct side *side, struct oracle *oracle, bool is_inferred);

/* Accepts all zeros. */
void side_finish(struct side *side);

/* Whether turns can be seen. If not, an input has none. */
bool side_is_observed(const struct side *side);

/* These take inputs as the target does, between steps of its search. False means that the work is
 * over. Only the runs of the first count towards the limits. */

/* count is at most RUN_MAX_BATCH. */
bool side_ask(struct side *side, const struct bytes *inputs, size_t count, struct reply *replies);

bool side_ask_aside(struct side *side, struct bytes input, struct reply *reply);

/* If message is not NULL, appends the status and the line that states the error, escaped. */
bool side_ask_fresh(struct side *side, struct bytes input, struct reply *reply,
                    struct buffer *message);

/* Takes the turns of these inputs, which both targets accept, to be usual. */
bool side_learn_turns(struct side *side, const struct bytes *inputs, size_t count);

/* Finds an input's unusual turns. If `sought` is not 0, finds that one or none. */
bool side_find_turns(struct side *side, struct bytes input, uint64_t sought, struct turns *turns);

bool side_is_usual(const struct side *side, uint64_t turn);

bool turns_hold(const struct turns *turns, uint64_t turn);

/* 0 if there is none. */
static inline uint64_t turns_first(const struct turns *turns)
{
	return turns->count ? turns->items[0] : 0;
}

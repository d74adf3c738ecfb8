/* ledger.h: one worker's valid inputs, on their way to the folder. They are held back until a
 * fresh process has vouched for the executor, so that nothing has to be taken back once saved. */
#pragma once
#include "campaign/hub.h"
#include "campaign/oracle.h"

/* Set hub and oracle, and leave the rest zero. */
struct ledger {
	struct hub *hub;
	struct oracle *oracle;
	struct buffer lines; /* for valid.jsonl */
	size_t line_count;
	struct bytes_list kept;        /* for queue/, with the adapter's prefix and suffix */
	struct bytes_list kept_fields; /* of their names */
	struct bytes_list rejected;    /* likewise, for rejected/ */
	struct bytes_list rejected_fields;
	struct buffer witness; /* the newest of the inputs held */
	struct buffer doubted; /* the newest that was meant for the queue, and failed */
	bool has_doubt;
	struct buffer canary; /* the first valid input, which should stay valid */
	bool has_canary;
	bool has_warned;
	struct buffer scratch;
	uint64_t due_us;
	uint64_t overdue_us;
	uint32_t step_downs; /* as the executor had counted when the holding began */
};

void ledger_finish(struct ledger *ledger);

/* Holds the inputs of a batch that are valid and new, and have run to their end. */
void ledger_record(struct ledger *ledger, const struct bytes *inputs,
                   const struct verdict *verdicts, size_t count);

/* Holds a valid input for the queue, if a fresh process accepts it too, and says whether it did. */
bool ledger_keep(struct ledger *ledger, struct bytes input, const char *reason);

/* Holds an input for rejected/. */
void ledger_keep_rejected(struct ledger *ledger, struct bytes input);

/* Saves the lines held if they have grown far too many or too old, as they can within one long step
 * of the search. It takes the hub's lock. */
void ledger_relieve(struct ledger *ledger);

bool ledger_is_due(const struct ledger *ledger, uint64_t now_us);

/* Has the executor take a sample on the newest input held. If that or any sample since the holding
 * began has disagreed, runs all of them in fresh processes, and drops those that fail or that there
 * is no time for. Warns if the first valid input has begun to fail. */
void ledger_vouch(struct ledger *ledger);

/* Saves what is held. Needs the hub's lock. */
void ledger_commit(struct ledger *ledger);

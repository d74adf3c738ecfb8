/* pending_inputs.h: one worker's valid inputs, on their way to the folder. They are held back until
 * a fresh process has vouched for the executor, so that nothing has to be taken back once saved. */
#pragma once
#include "campaign/hub.h"
#include "target/oracle.h"

/* Set hub and oracle, and leave the rest zero. */
struct pending_inputs {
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

void pending_inputs_finish(struct pending_inputs *pending);

/* Holds the inputs of a batch that are valid and new, and have run to their end. */
void pending_inputs_record(struct pending_inputs *pending, const struct bytes *inputs,
                           const struct verdict *verdicts, size_t count);

/* Holds a valid input for the queue, if a fresh process accepts it too, and says whether it did. */
bool pending_inputs_keep(struct pending_inputs *pending, struct bytes input, const char *reason);

/* Holds an input for rejected/. */
void pending_inputs_keep_rejected(struct pending_inputs *pending, struct bytes input);

/* Saves the lines held if they have grown far too many or too old, as they can within one long step
 * of the search. It takes the hub's lock. */
void pending_inputs_relieve(struct pending_inputs *pending);

bool pending_inputs_is_due(const struct pending_inputs *pending, uint64_t now_us);

/* Has the executor take a sample on the newest input held. If that or any sample since the holding
 * began has disagreed, runs all of them in fresh processes, and drops those that fail or that there
 * is no time for. Warns if the first valid input has begun to fail. */
void pending_inputs_vouch(struct pending_inputs *pending);

/* Saves what is held. Needs the hub's lock. */
void pending_inputs_commit(struct pending_inputs *pending);

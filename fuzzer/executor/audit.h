/* audit.h: compare a fast executor with a fresh process, allowing for targets that vary. */
#pragma once
#include "executor/ladder.h"

/* An observation, reduced to what can be compared after its outputs are gone. */
struct response {
	int ending;     /* how it ended, with the code: below RESPONSE_ENDINGS */
	uint64_t shape; /* the ending and the outputs, leaving out each word that holds a digit */
	uint64_t whole;
};

enum {
	RESPONSE_ENDINGS = (RUN_SKIPPED + 1) * 256
};

enum audit_result {
	AUDIT_SAME,
	AUDIT_VARIES, /* the responses differ, but so do those of fresh processes */
	AUDIT_MISMATCH,
};

/* All zeros to begin with. */
struct auditor {
	struct output_store store;
	bool ending_varies; /* seen to, between fresh runs of one input */
	bool shape_varies;
};

int response_ending(const struct observation *observation);
struct response response_of(const struct observation *observation);

/* Runs input by `kind`. That ends the life of outputs from EXECUTOR_PERSISTENT if it is the kind.
 */
bool audit_run(struct auditor *auditor, struct ladder *ladder, enum executor_kind kind,
               struct bytes input, struct response *response, struct error *err);

/* Settles why `fast`, from `kind`, is not `fresh`, by running the input several more times in both
 * ways. False as for executor_run. */
bool audit_difference(struct auditor *auditor, struct ladder *ladder, enum executor_kind kind,
                      struct bytes input, struct response fast, struct response fresh,
                      enum audit_result *result, struct error *err);

/* Sets *obstacle, as a clause, if `traced` is not what an untraced process answers to input. */
bool audit_tracing(struct auditor *auditor, struct ladder *ladder, struct bytes input,
                   struct response traced, const char **obstacle, struct error *err);

void auditor_finish(struct auditor *auditor);

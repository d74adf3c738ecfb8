/* status.h: what the user is shown of a running campaign. */
#pragma once
#include "campaign/store/response_table.h"
#include "campaign/store/stats.h"
#include "campaign/ui/oddities.h"
#include "target/budget.h"

#define STATUS_RECENT 8
#define STATUS_LINE_BYTES 400
/* How long a campaign may find nothing before the user is told why. */
#define STATUS_PATIENCE_US (4 * US_PER_SECOND)
/* Fewer runs than this say nothing about a target. */
#define STATUS_TELLING_RUNS 10

#define STATUS_VALID_INPUTS_FAIL                                                                  \
	"an input that was valid now fails. Something that the target needs, such as a service, " \
	"may have died or changed, and the verdicts since then may be wrong."

/* The last few lines of some kind, as printable text. All zeros is empty. */
struct recent_lines {
	char lines[STATUS_RECENT][STATUS_LINE_BYTES];
	size_t total;
};

/* Escapes the bytes, and cuts them short if need be. */
void recent_lines_add(struct recent_lines *recent, struct bytes line);

/* Age 0 is the newest. NULL past the oldest. */
const char *recent_lines_at(const struct recent_lines *recent, size_t age);

struct status {
	struct stats stats;
	const char *folder;
	struct limits limits;
	uint64_t elapsed_us; /* these two count this run only */
	uint64_t execs;
	bool valid_is_estimate;
	bool blocks_are_old; /* this run sees none, and only keeps an earlier run's figures */
	bool responses_vary;
	bool makes_headway; /* some inputs were dead ends, and others could be built on */
	bool expects_valid; /* a worker has an input that should soon count as valid */
	bool inference_cut_short;
	bool valid_inputs_fail; /* one that the target accepted earlier has failed since */
	struct oddities oddities;
	struct response_table responses;
	char first_response[400];
	char feedback_advice[768]; /* from inference; may be empty */
	struct recent_lines inputs;
	struct recent_lines tokens;
	struct recent_lines findings;
};

bool status_has_blocks(const struct status *status);

/* Whether it is too early to tell a user who is watching that nothing is being found. */
bool status_is_patient(const struct status *status);

/* If nothing is being found, appends why and what to try, and gives true. */
bool status_diagnose(const struct status *status, struct buffer *text);

/* Seconds until a limit is reached. False if there is no limit. */
bool status_seconds_left(const struct status *status, uint64_t *seconds);

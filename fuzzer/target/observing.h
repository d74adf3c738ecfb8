/* observing.h: the observer of one oracle. It turns the first hits of the target's runs into
 * discoveries, marks them in the coverage, and makes the further runs that a search asks for. */
#pragma once
#include "adapters/judge/numbers.h"
#include "base/observer.h"
#include "target/oracle.h"

/* It must not be moved. */
struct observing {
	struct oracle *oracle;
	struct stored_discovery *discoveries; /* oldest first */
	size_t discovery_count;
	size_t discovery_capacity;
	size_t taken;
	struct bytes_list wrapped;
	uint64_t second_runs;
	struct number_tracer numbers;
};

/* Call it once the oracle has its adapter. If the oracle's executor has a coverage, this begins to
 * observe the target. Call observing_finish whether or not it succeeds. */
bool observing_init(struct observing *observing, struct oracle *oracle, struct error *err);

/* Accepts all zeros. */
void observing_finish(struct observing *observing);

/* Whether blocks are being seen. */
bool observing_is_active(const struct observing *observing);

/* Follows each batch that the oracle's judge has validated: runs the valid inputs again, to see
 * whether they reach a block that only rejected ones had. False as for a validator. */
bool observing_review(struct observing *observing, const struct bytes *inputs,
                      const struct verdict *verdicts, size_t count);

/* For a caller that wants only the marks: discoveries are stored until a search takes them. */
void observing_forget_discoveries(struct observing *observing);

/* Its inputs are without the adapter's prefix and suffix. */
struct observer observing_observer(struct observing *observing);

/* samples.h: the user's own inputs, as a campaign takes them. */
#pragma once
#include "campaign/store/queue.h"
#include "search/search.h"
#include "target/oracle.h"

/* Appends, once each, those that are given and those that an earlier run kept in the queue. */
void samples_gather(const struct bytes_list *given, const struct queue *queue,
                    struct bytes_list *samples);

/* The length limit that leaves the longest room to double, as far as a run allows. */
size_t samples_length_limit(const struct bytes_list *samples, const struct adapter *adapter);

/* Runs each sample that a search with these options may try. Adds a line for each of the first few
 * that it may not, or that the target rejects, and then one with the counts, unless there are no
 * samples. Stops early if the work is over. */
void samples_report(struct oracle *oracle, const struct bytes_list *samples,
                    const struct bytes_list *paths, const struct search_options *search,
                    struct bytes_list *lines);

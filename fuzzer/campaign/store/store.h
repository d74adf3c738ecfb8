/* store.h: everything that an instance's folder holds, open for adding to. */
#pragma once
#include "campaign/store/dictionary.h"
#include "campaign/store/differences.h"
#include "campaign/store/findings.h"
#include "campaign/store/instance.h"
#include "campaign/store/queue.h"
#include "campaign/store/response_table.h"
#include "campaign/store/stats.h"
#include "campaign/store/unexamined.h"
#include "campaign/store/valid_log.h"

struct coverage;

/* It must not be moved. */
struct store {
	struct instance instance;
	struct valid_log valid;
	struct queue queue;
	struct queue rejected;
	struct findings findings;
	struct unexamined unexamined;
	struct differences differences; /* all zeros, unless --diff has opened it */
	struct dictionary dictionary;
	size_t saved_tokens;
	struct stats earlier; /* as the last run left them; all zeros in a new instance */
};

/* As instance_init, and reads what earlier runs left. Call store_finish in either case. */
bool store_init(struct store *store, const char *output, const char *name,
                const struct identity *identity, struct valid_log_caps caps, struct error *err);

/* Accepts all zeros. */
void store_finish(struct store *store);

/* Sets the figures that count what is stored. */
void store_count(const struct store *store, struct stats *stats);

/* Writes what is not written as it comes: new tokens, and the figures. */
bool store_checkpoint(struct store *store, const struct stats *stats, const char *command_line,
                      struct error *err);

/* Appends a row to plot_data, and to plot_blocks if there are any. */
bool store_plot(const struct store *store, const struct stats *stats, struct error *err);

/* Replaces responses, unless the table is empty. */
bool store_responses(const struct store *store, const struct response_table *table,
                     struct error *err);

/* Replaces block_summary. This looks at every block. */
bool store_summarise_blocks(const struct store *store, struct coverage *coverage,
                            struct error *err);

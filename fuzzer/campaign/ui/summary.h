/* summary.h: what a campaign says at its end. */
#pragma once
#include "campaign/store/store.h"
#include "campaign/ui/status.h"

/* Appends what was found, where it is, and the commands to run next. argv is the target's. */
void summary_print(const struct status *status, const struct store *store, enum stop_reason reason,
                   char *const *argv, struct buffer *text);

/* Appends only its paragraph on what the target said. */
void summary_print_responses(const struct status *status, struct buffer *text);

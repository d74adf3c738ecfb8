/* examiner.h: what the work on crashes and on hangs has in common: waiting inputs, deadlines, and
 * saving what comes of them. */
#pragma once
#include "campaign/findings/reproduce.h"
#include "campaign/hub.h"

struct examiner {
	struct hub *hub;
	struct oracle *oracle;
};

/* The time that is this far off, or else a little past the campaign's limit. */
uint64_t examiner_deadline_us(const struct examiner *examiner, uint64_t span_us);

/* Whether the bug has its finding. */
bool examiner_knows(const struct examiner *examiner, const struct cause *cause);

/* Saves a finding with this cause, and with a command that ends as `outcome` did. False if there is
 * no room for it. */
bool examiner_save(const struct examiner *examiner, const struct cause *cause, struct bytes input,
                   const struct outcome *outcome, const char *output);

/* Puts the input into unexamined/, or takes it out. */
void examiner_leave(const struct examiner *examiner, enum suspicion suspicion, struct bytes input);
void examiner_settle(const struct examiner *examiner, enum suspicion suspicion, struct bytes input);

/* Moves the shortest input out of a list that has some. Release its data with free. */
struct bytes take_shortest(struct bytes_list *waiting);

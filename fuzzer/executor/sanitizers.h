/* sanitizers.h: set up a target's sanitizers so that a report is a crash. */
#pragma once
#include "base/bytes.h"

/* Adds an entry for each *SAN_OPTIONS variable, built around the user's own value. */
void sanitizers_add_options(struct bytes_list *environment);

/* Whether this is what a sanitizer prints when a memory limit keeps it from starting. */
bool sanitizers_lack_memory(struct bytes report);

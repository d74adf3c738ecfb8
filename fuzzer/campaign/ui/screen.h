/* screen.h: lay a campaign's status out for a terminal. */
#pragma once
#include "campaign/ui/status.h"

struct screen_shape {
	size_t columns;
	size_t rows;
	bool colour;
};

/* Appends whole lines that fit the shape, leaving its last column and row free so that the
 * terminal neither wraps nor scrolls. Gives how many. */
size_t screen_print(const struct status *status, struct screen_shape shape, struct buffer *text);

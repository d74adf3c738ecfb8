/* chart.h: one line over time, as inline SVG. */
#pragma once
#include "base/bytes.h"

struct chart_point {
	double seconds;
	double value;
};

/* Appends a <figure>. The points are in order of time, and none is negative; of many, it draws a
 * few hundred. The page's style sheet supplies the colours. */
void chart_print(const char *title, const struct chart_point *points, size_t count,
                 struct buffer *html);

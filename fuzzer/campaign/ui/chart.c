#include "campaign/ui/chart.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"

/* In the units of the view box. */
enum {
	WIDTH = 460,
	HEIGHT = 200,
	LEFT = 46,
	RIGHT = WIDTH - 26,
	TOP = 10,
	BOTTOM = HEIGHT - 24,
	MAX_STEPS = 5,
	MAX_DRAWN_POINTS = 400,
};

/* It runs from zero to step * steps, which are round numbers. */
struct axis {
	double step;
	int steps;
};

static struct axis axis_reaching(double most)
{
	static const double factors[] = { 1, 2, 5, 10 };
	double power = pow(10, floor(log10(fmax(most / MAX_STEPS, 1))));
	double step = power;
	for (size_t i = 1; i < COUNT_OF(factors) && step * MAX_STEPS < most; i++)
		step = power * factors[i];
	return (struct axis){ step, (int)fmax(ceil(most / step), 1) };
}

static double place(struct axis axis, double value, int start, int end)
{
	return start + (end - start) * value / (axis.step * axis.steps);
}

static struct short_text abbreviate(double value)
{
	const char *const units[] = { "", "k", "M", "G" };
	size_t unit = 0;
	for (; value >= 1000 && unit + 1 < COUNT_OF(units); unit++)
		value /= 1000;
	struct short_text result;
	snprintf(result.text, sizeof result.text, "%g%s", value, units[unit]);
	return result;
}

struct time_unit {
	double seconds;
	const char *name;
};

static struct time_unit unit_for(double seconds)
{
	if (seconds > 5 * 3600)
		return (struct time_unit){ 3600, "h" };
	return seconds > 5 * 60 ? (struct time_unit){ 60, "min" } : (struct time_unit){ 1, "s" };
}

static void print_axes(struct axis x, struct axis y, const char *time_unit, struct buffer *html)
{
	for (int i = 0; i <= y.steps; i++) {
		double at = place(y, i * y.step, BOTTOM, TOP);
		buffer_append_format(html,
		                     "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
		                     "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
		                     LEFT, at, RIGHT, LEFT - 6, at + 4,
		                     abbreviate(i * y.step).text);
	}
	for (int i = 0; i <= x.steps; i++)
		buffer_append_format(
			html, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g %s</text>\n",
			place(x, i * x.step, LEFT, RIGHT), HEIGHT - 6, i * x.step, time_unit);
}

void chart_print(const char *title, const struct chart_point *points, size_t count,
                 struct buffer *html)
{
	struct chart_point most = { 0, 0 };
	for (size_t i = 0; i < count; i++)
		most = (struct chart_point){ fmax(most.seconds, points[i].seconds),
			                     fmax(most.value, points[i].value) };
	struct time_unit unit = unit_for(most.seconds);
	struct axis x = axis_reaching(most.seconds / unit.seconds);
	struct axis y = axis_reaching(most.value);

	buffer_append_format(
		html,
		"<figure><figcaption>%s</figcaption>\n"
		"<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s over time\">\n",
		title, WIDTH, HEIGHT, title);
	print_axes(x, y, unit.name, html);
	buffer_append_format(html, "<polyline points=\"");
	size_t stride = count / MAX_DRAWN_POINTS + 1;
	for (size_t i = 0; i < count; i++)
		if (i % stride == 0 || i + 1 == count)
			buffer_append_format(
				html, "%.1f,%.1f ",
				place(x, points[i].seconds / unit.seconds, LEFT, RIGHT),
				place(y, points[i].value, BOTTOM, TOP));
	buffer_append_format(html, "\"/></svg></figure>\n");
}

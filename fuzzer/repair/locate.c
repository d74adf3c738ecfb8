#include "repair/locate.h"

#include "base/word.h"

#define MAX_CUT_DISTANCE 24
#define CONFIRMING_CUTS 2

struct bisection {
	struct prober *prober;
	struct bytes text;
	struct verdict whole;
	size_t sound;  /* a prefix of this size lacks the error */
	size_t faulty; /* one of this size shows it */
};

bool locate_shows_error(const struct prober *prober, struct verdict prefix, size_t size,
                        struct verdict whole)
{
	if (prefix.kind == whole.kind && prefix.signature == whole.signature)
		return true;
	if (verdict_is_viable(prefix))
		return false;
	/* Another complaint about the last few bytes is likely to be about the cut. So is one with
	 * no index, from a target that is never found incomplete. */
	if (prefix.index == VERDICT_NO_INDEX)
		return prober->has_seen_incomplete;
	return prefix.index == whole.index || prefix.index + MAX_CUT_DISTANCE < size;
}

size_t locate_cut(struct bytes text, size_t at)
{
	if (at >= text.size)
		return text.size;
	size_t last = size_min(text.size, at + MAX_CUT_DISTANCE);
	for (size_t cut = size_max(at, 1); cut <= last; cut++)
		if (is_space(text.data[cut - 1]))
			return cut;
	return word_end(bytes_slice(text, 0, last), at);
}

static bool is_faulty(const struct bisection *bisection, size_t size)
{
	struct bytes prefix = bytes_slice(bisection->text, 0, size);
	return locate_shows_error(bisection->prober, prober_ask_one(bisection->prober, prefix),
	                          size, bisection->whole);
}

/* False if the size is not between the bounds. */
static bool narrow(struct bisection *bisection, size_t size)
{
	if (size <= bisection->sound || size >= bisection->faulty)
		return false;
	*(is_faulty(bisection, size) ? &bisection->faulty : &bisection->sound) = size;
	return true;
}

static size_t middle_of(const struct bisection *bisection)
{
	return (bisection->sound + bisection->faulty) / 2;
}

/* A cut inside a token can draw the same message by chance, but later cuts then do not. */
static bool confirm(struct bisection *bisection)
{
	size_t cut = bisection->faulty;
	for (size_t i = 0; i < CONFIRMING_CUTS; i++) {
		cut = locate_cut(bisection->text, cut + 1 + i * MAX_CUT_DISTANCE);
		if (cut < bisection->text.size && !is_faulty(bisection, cut)) {
			bisection->sound = cut;
			bisection->faulty = bisection->text.size;
			return false;
		}
	}
	return true;
}

size_t locate_error(struct prober *prober, struct bytes text, struct verdict whole, size_t sound)
{
	struct bisection bisection = { prober, text, whole, size_min(sound, text.size), text.size };
	if (whole.index != VERDICT_NO_INDEX) {
		size_t before = whole.index - size_min(whole.index, MAX_CUT_DISTANCE + 1);
		narrow(&bisection, locate_cut(text, whole.index + 1));
		narrow(&bisection, locate_cut(text, before));
	}
	do
		while (narrow(&bisection, locate_cut(text, middle_of(&bisection))))
			;
	while (!confirm(&bisection) && !prober->stopped);
	while (narrow(&bisection, middle_of(&bisection)))
		;
	return bisection.faulty;
}

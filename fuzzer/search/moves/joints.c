#include "search/moves/joints.h"

#include "base/ascii.h"

#define ENOUGH_TO_BE_SURE 6
#define SPACE bytes_of_string(" ")

static bool is_mark(const struct vocabulary *vocabulary, uint8_t byte)
{
	return is_punctuation(byte) && !vocabulary->name_bytes[byte];
}

/* The mark at a joint with a word, or 0. Two marks may make a third, and a mark may go on a number,
 * so those joints say nothing. */
static uint8_t mark_at_joint(const struct vocabulary *vocabulary, uint8_t last, uint8_t next)
{
	if (is_letter(last) && is_mark(vocabulary, next))
		return next;
	return is_letter(next) && is_mark(vocabulary, last) ? last : 0;
}

bool joints_study(struct knowledge *knowledge, struct bytes text, size_t first)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	if (text.size == 0 || !vocabulary->has_spaces)
		return false;
	struct slate slate = { 0 };
	for (size_t symbol = first; symbol < vocabulary->count; symbol++) {
		struct bytes piece = symbol_text(vocabulary, symbol);
		uint8_t mark = mark_at_joint(vocabulary, text.data[text.size - 1], piece.data[0]);
		if (!mark || vocabulary->symbols[symbol].opens ||
		    vocabulary->symbols[symbol].region ||
		    vocabulary->joints[mark].joined >= ENOUGH_TO_BE_SURE)
			continue;
		/* The last space makes the target judge the piece. */
		slate_add(&slate, text, piece, SPACE, mark);
		slate_write(&slate, text);
		slate_add(&slate, SPACE, piece, SPACE, mark);
	}
	asker_ask(&knowledge->asker, &slate);
	bool changed = false;
	for (size_t i = 0; i < slate.count && !knowledge->asker.stopped; i += 2) {
		struct answer joined = slate_answer(&slate, i),
			      parted = slate_answer(&slate, i + 1);
		uint8_t mark = (uint8_t)slate.items[i].tag;
		bool stood_apart = stands_apart(vocabulary, mark);
		if (is_viable(parted)) {
			vocabulary->joints[mark].joined += answers_alike(joined, parted);
			vocabulary->joints[mark].only_parted += !is_viable(joined);
		}
		changed |= stood_apart != stands_apart(vocabulary, mark);
	}
	slate_finish(&slate);
	return changed;
}

/* havoc.c: blind edits of valid inputs, or of nothing. They need no feedback but yes or no, so they
 * reach what wrong verdicts hide from the other moves, and they make near-valid inputs. */
#include "base/alloc.h"
#include "search/moves/move.h"

#define MAX_EDITS 4
#define LONGEST_INSERTION 6 /* pieces */

static void write_symbol(struct knowledge *knowledge, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct rng *rng = &knowledge->rng;
	size_t symbol = rng_one_in(rng, 3) ? FIRST_WRITABLE_SYMBOL + rng_below(rng, 5)
	                                   : vocabulary_pick(vocabulary, rng);
	/* Most punctuation means nothing to most languages. */
	const struct symbol *entry = &vocabulary->symbols[symbol];
	if (entry->kind == KIND_BYTE && !entry->seen && rng_one_in(rng, 2))
		symbol = vocabulary_pick(vocabulary, rng);
	vocabulary_join(vocabulary, slate, symbol_text(vocabulary, symbol));
}

static void write_piece(struct knowledge *knowledge, struct slate *slate)
{
	static const char *const pieces[] = {
		"()", "[]", "{}", "\"\"", "(a)",  "[1]", "{a}", "\"a\"", ",a",           ",1",
		"=1", ":1", ".a", ";",    "\r\n", "\r",  "\n ", " ",     "\xef\xbb\xbf", "\xc3\xa9",
	};
	struct rng *rng = &knowledge->rng;
	size_t way = rng_below(rng, 8);
	if (way < 5)
		write_symbol(knowledge, slate);
	else if (way < 7)
		slate_write(slate, bytes_of_string(pieces[rng_below(rng, COUNT_OF(pieces))]));
	else
		buffer_append_byte(&slate->text,
		                   (uint8_t)rng_below(rng, rng_one_in(rng, 2) ? 128 : 256));
}

static size_t pick_offset(struct rng *rng, const struct sample *sample, size_t from)
{
	if (sample->count > 0 && !rng_one_in(rng, 3)) {
		size_t offset = sample_span(sample, 0, rng_below(rng, sample->count + 1)).size;
		if (offset >= from)
			return offset;
	}
	return from + rng_below(rng, sample->text.size - from + 1);
}

/* Writes one edit at the offset, and returns where the sample's text resumes. */
static size_t write_edit(struct knowledge *knowledge, struct slate *slate, struct bytes text,
                         size_t at)
{
	static const char brackets[] = "()[]{}<>\"\"''";
	struct rng *rng = &knowledge->rng;
	size_t end = at + rng_below(rng, text.size - at + 1);
	switch (text.size > 0 ? rng_below(rng, 10) : SIZE_MAX) {
	case 0:
		return end;
	case 1:
		slate_write(slate, bytes_slice(text, at, end));
		return at;
	case 2: {
		const uint8_t *pair =
			(const uint8_t *)brackets + 2 * rng_below(rng, sizeof brackets / 2);
		buffer_append_byte(&slate->text, pair[0]);
		slate_write(slate, bytes_slice(text, at, end));
		buffer_append_byte(&slate->text, pair[1]);
		return end;
	}
	case 3:
		if (at < text.size)
			buffer_append_byte(&slate->text,
			                   (uint8_t)(text.data[at] ^ 1 << rng_below(rng, 8)));
		return size_min(at + 1, text.size);
	default:
		for (size_t n = 0;
		     n == 0 || (n < LONGEST_INSERTION && rng_below(rng, 5) < (text.size ? 2U : 4U));
		     n++)
			write_piece(knowledge, slate);
		return size_min(at + rng_one_in(rng, 3), text.size);
	}
}

static void propose(struct knowledge *knowledge, struct slate *slate)
{
	static const struct sample nothing = { 0 };
	struct rng *rng = &knowledge->rng;
	const struct sample *sample =
		rng_one_in(rng, 8) ? &nothing
				   : corpus_pick(&knowledge->corpus, &knowledge->vocabulary, rng);
	size_t written = 0;
	/* Byte-order marks matter only at the very start, where half of one is an edge case. */
	static const char *const marks[] = { "\xef\xbb\xbf", "\xef\xbb", "\xef", "\xff\xfe",
		                             "\xfe\xff" };
	if (rng_one_in(rng, 64)) {
		slate_add(slate, bytes_of_string(marks[rng_below(rng, COUNT_OF(marks))]),
		          sample->text, NO_BYTES, 0);
		return;
	}
	for (size_t edit = 0; edit == 0 || (edit < MAX_EDITS && rng_one_in(rng, 3)); edit++) {
		size_t at = pick_offset(rng, sample, written);
		slate_write(slate, bytes_slice(sample->text, written, at));
		written = write_edit(knowledge, slate, sample->text, at);
	}
	slate_add(slate, bytes_slice(sample->text, written, sample->text.size), NO_BYTES, NO_BYTES,
	          0);
}

static bool havoc_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	(void)state;
	while (slate->count < SEARCH_BATCH)
		propose(knowledge, slate);
	asker_ask(&knowledge->asker, slate);
	return true;
}

const struct move havoc_move = {
	.name = "havoc",
	.share = 6,
	.share_until_valid = 15,
	.delay = 3000,
	.play = havoc_play,
};

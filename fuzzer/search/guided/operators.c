#include "search/guided/operators.h"

#include <zlib.h>

#include "base/alloc.h"
#include "base/word.h"
#include "search/guided/records.h"
#include "search/moves/values.h"

#define DRAWS 16
#define MAX_LENGTH_GAP 8
#define SMALLEST_WINDOW_BITS 9

static struct bytes text_of(const struct mutation *mutation)
{
	return buffer_view(&mutation->text);
}

static const struct byte_role *roles_of(const struct mutation *mutation)
{
	return mutation->is_aligned ? mutation->seed->roles : NULL;
}

/* From 1 to limit, and mostly small. */
static size_t pick_size(struct rng *rng, size_t limit)
{
	return 1 + rng_below(rng, size_min(size_max(limit, 1), (size_t)2 << rng_below(rng, 7)));
}

/* From 0 to the size. It is often where the target put the error, and mostly not inside a word. */
static size_t pick_place(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	struct bytes text = text_of(mutation);
	size_t index = mutation->seed->answer.index;
	size_t at = rng_below(rng, text.size + 1);
	if (!is_valid(mutation->seed->answer) && rng_one_in(rng, 3))
		at = size_min(index - size_min(index, rng_below(rng, 3)), text.size);
	return rng_one_in(rng, 8) ? at : word_boundary(text, at);
}

/* A byte that the target compares, if any is known. Needs some text. */
static size_t pick_byte(struct mutation *mutation)
{
	const struct byte_role *roles = roles_of(mutation);
	size_t at = rng_below(mutation->rng, mutation->text.size);
	for (size_t draw = rng_below(mutation->rng, 4); roles && !roles[at].site && draw > 0;
	     draw--)
		at = rng_below(mutation->rng, mutation->text.size);
	return at;
}

/* The end of the word or the byte at a place. */
static size_t unit_end(struct bytes text, size_t at)
{
	return size_min(size_max(word_end(text, at), at + 1), text.size);
}

/* A number may be the length of something around the change, or the offset of something after it.
 * Which it is cannot be known, so each that fits is moved along by chance. */
static void adjust_numbers(struct mutation *mutation, size_t start, size_t end, size_t new_size)
{
	const struct byte_role *roles = roles_of(mutation);
	struct rng *rng = mutation->rng;
	uint8_t *data = mutation->text.data;
	size_t size = mutation->text.size;
	size_t gap = rng_below(rng, MAX_LENGTH_GAP + 1);
	bool moves_offsets = rng_one_in(rng, 2);
	for (size_t at = 0; at < size; at++) {
		if (!roles[at].is_number || (at >= start && at < end))
			continue;
		size_t reach = at + gap + data[at];
		bool is_length = at < start && reach >= end && reach <= size + MAX_LENGTH_GAP;
		bool is_offset = moves_offsets && data[at] >= size_max(end, 1) && data[at] <= size;
		if ((is_length || is_offset) && !rng_one_in(rng, 4))
			data[at] = (uint8_t)(data[at] + new_size - (end - start));
		else if (at < start && data[at] < MAX_LENGTH_GAP && rng_one_in(rng, 8))
			data[at] = (uint8_t)(data[at] +
			                     (new_size > end - start ? 1 : -1)); /* a count */
	}
}

/* The piece must not point into the text. */
static void replace(struct mutation *mutation, size_t start, size_t end, struct bytes piece)
{
	struct buffer *text = &mutation->text;
	end = size_min(end, text->size);
	if (piece.size != end - start) {
		if (roles_of(mutation) && rng_one_in(mutation->rng, 2))
			adjust_numbers(mutation, start, end, piece.size);
		mutation->is_aligned = false;
	}
	buffer_reserve(text, piece.size + 1);
	memmove(text->data + start + piece.size, text->data + end, text->size - end);
	if (piece.size > 0)
		memcpy(text->data + start, piece.data, piece.size);
	text->size += piece.size - (end - start);
}

/* Inserts the piece, puts it in place of a word or a byte, or writes it over what is there. */
static void put_at(struct mutation *mutation, size_t at, struct bytes piece)
{
	size_t way = rng_below(mutation->rng, 5);
	replace(mutation, at,
	        way < 2   ? at
	        : way < 4 ? unit_end(text_of(mutation), at)
	                  : at + piece.size,
	        piece);
}

/* Likewise, with spaces where words would run together. */
static void put_word(struct mutation *mutation, struct bytes word)
{
	struct bytes text = text_of(mutation);
	struct buffer *piece = &mutation->piece;
	size_t at = pick_place(mutation);
	size_t end = rng_one_in(mutation->rng, 2) ? at : unit_end(text, at);
	if (word.size == 0)
		return;
	piece->size = 0;
	if (at > 0 && is_word_byte(text.data[at - 1]) && is_word_byte(word.data[0]))
		buffer_append_byte(piece, ' ');
	buffer_append(piece, word);
	if (end < text.size && is_word_byte(text.data[end]) &&
	    is_word_byte(word.data[word.size - 1]))
		buffer_append_byte(piece, ' ');
	replace(mutation, at, end, buffer_view(piece));
}

static void change_byte(struct mutation *mutation)
{
	static const uint8_t edges[] = { 0, 1, 2, 3, 4, 8, 16, 32, 64, 127, 128, 255 };
	struct rng *rng = mutation->rng;
	if (mutation->text.size == 0)
		return;
	uint8_t *byte = &mutation->text.data[pick_byte(mutation)];
	const uint8_t values[] = {
		(uint8_t)rng_next(rng),
		edges[rng_below(rng, COUNT_OF(edges))],
		(uint8_t)(*byte ^ 1 << rng_below(rng, 8)),
		(uint8_t)(*byte + rng_below(rng, 9) - 4),
		(uint8_t)rng_below(rng, mutation->text.size + 1),
	};
	*byte = values[rng_below(rng, COUNT_OF(values))];
}

static void fill_piece(struct mutation *mutation, size_t size)
{
	static const uint8_t fillers[] = { 0, 0, 0, 1, 0xff, 'a' };
	struct rng *rng = mutation->rng;
	size_t filler = rng_below(rng, COUNT_OF(fillers) + 2);
	mutation->piece.size = 0;
	for (size_t i = 0; i < size; i++)
		buffer_append_byte(&mutation->piece, filler < COUNT_OF(fillers)
		                                             ? fillers[filler]
		                                             : (uint8_t)rng_next(rng));
}

static void put_run(struct mutation *mutation)
{
	fill_piece(mutation, pick_size(mutation->rng, SIZE_MAX));
	put_at(mutation, pick_place(mutation), buffer_view(&mutation->piece));
}

static void cut(struct mutation *mutation)
{
	struct bytes text = text_of(mutation);
	size_t start = pick_place(mutation);
	size_t end = word_boundary(text, start + pick_size(mutation->rng, text.size - start));
	replace(mutation, start, end > start ? end : unit_end(text, start), NO_BYTES);
}

static struct bytes pick_span(struct rng *rng, struct bytes text, size_t start)
{
	size_t end = size_min(start + pick_size(rng, text.size - start), text.size);
	return bytes_slice(text, start, size_max(word_boundary(text, end), unit_end(text, start)));
}

static void repeat(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	size_t start = pick_place(mutation);
	struct bytes span = pick_span(rng, text_of(mutation), start);
	mutation->piece.size = 0;
	for (size_t times = rng_one_in(rng, 8) ? pick_size(rng, SIZE_MAX) : 1; times > 0; times--)
		buffer_append(&mutation->piece, span);
	size_t at = rng_one_in(rng, 2) ? start : pick_place(mutation);
	replace(mutation, at, at, buffer_view(&mutation->piece));
}

static struct bytes pick_donor(struct mutation *mutation)
{
	return buffer_view(
		&seeds_pick_donor(&mutation->knowledge->feedback.seeds, mutation->rng)->text);
}

/* How many bytes before the two places are the same, up to a few. */
static size_t common_before(struct bytes a, size_t in_a, struct bytes b, size_t in_b)
{
	size_t count = 0;
	while (count < 4 && count < in_a && count < in_b &&
	       a.data[in_a - count - 1] == b.data[in_b - count - 1])
		count++;
	return count + (in_a == count && in_b == count);
}

/* A place in the donor that follows much the same bytes as the place in the text. */
static size_t pick_like_place(struct mutation *mutation, size_t at, struct bytes donor)
{
	size_t best = 0, best_common = 0;
	for (size_t draw = 0; draw < DRAWS; draw++) {
		size_t place = word_boundary(donor, rng_below(mutation->rng, donor.size + 1));
		size_t common = common_before(text_of(mutation), at, donor, place) + 1;
		if (common > best_common) {
			best = place;
			best_common = common;
		}
	}
	return best;
}

/* Another seed's ending, which may complete this one. */
static void cross(struct mutation *mutation)
{
	size_t at = pick_place(mutation);
	struct bytes donor = pick_donor(mutation);
	mutation->is_aligned = false;
	replace(mutation, at, SIZE_MAX,
	        bytes_slice(donor, pick_like_place(mutation, at, donor), donor.size));
}

/* Another seed's beginning, which may give this one's ending a new setting. */
static void cross_back(struct mutation *mutation)
{
	size_t at = pick_place(mutation);
	struct bytes donor = pick_donor(mutation);
	size_t end =
		rng_one_in(mutation->rng, 2) ? pick_like_place(mutation, at, donor) : donor.size;
	mutation->is_aligned = false;
	replace(mutation, 0, end == donor.size ? 0 : at, bytes_slice(donor, 0, end));
}

static void graft(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	size_t at = pick_place(mutation);
	struct bytes donor = pick_donor(mutation);
	size_t start = pick_like_place(mutation, at, donor);
	struct bytes span = pick_span(rng, donor, start);
	size_t end = rng_one_in(rng, 2) ? at : at + pick_span(rng, text_of(mutation), at).size;
	replace(mutation, at, end, span);
}

/* Inserts, replaces or removes one record. */
static void graft_record(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	const struct seed *seed = mutation->seed;
	const struct seed_list *solved = &mutation->knowledge->feedback.seeds.solved;
	if (!roles_of(mutation) || seed->text.size == 0)
		return;
	const struct seed *donor = solved->items[rng_below(rng, solved->count)];
	size_t at = pick_byte(mutation), start;
	uint32_t site = seed->roles[at].site;
	while (at > 0 && seed->roles[at - 1].site == site)
		at--;
	size_t way = rng_below(rng, 8);
	struct bytes record = way > 0 && records_pick(donor, site, rng, &start)
	                              ? bytes_slice(buffer_view(&donor->text), start,
	                                            records_next(donor, start, site))
	                              : NO_BYTES;
	replace(mutation, at, way > 2 ? at : records_next(seed, at, site), record);
}

static void join_records(struct mutation *mutation)
{
	mutation->piece.size = 0;
	records_join(&mutation->knowledge->feedback.seeds, mutation->seed, mutation->rng,
	             &mutation->piece);
	mutation->is_aligned &= mutation->piece.size == 0;
	if (mutation->piece.size > 0)
		replace(mutation, 0, SIZE_MAX, buffer_view(&mutation->piece));
}

static void put_constant(struct mutation *mutation)
{
	const struct bytes_list *constants = &mutation->knowledge->feedback.constants;
	if (constants->count == 0)
		return;
	struct bytes constant = constants->items[rng_below(mutation->rng, constants->count)];
	if (rng_one_in(mutation->rng, 2))
		put_word(mutation, constant);
	else
		put_at(mutation, pick_place(mutation), constant);
}

static void put_symbol(struct mutation *mutation)
{
	const struct vocabulary *vocabulary = &mutation->knowledge->vocabulary;
	put_word(mutation, symbol_text(vocabulary, vocabulary_pick(vocabulary, mutation->rng)));
}

static void put_guess(struct mutation *mutation)
{
	put_word(mutation, values_pick_word(mutation->knowledge));
}

/* A word of this input or another: a name that has been declared, say. */
static void put_used_word(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	struct bytes donor =
		rng_one_in(rng, 2) ? buffer_view(&mutation->seed->text) : pick_donor(mutation);
	size_t start = word_boundary(donor, rng_below(rng, donor.size + 1));
	put_word(mutation, bytes_slice(donor, start, unit_end(donor, start)));
}

static void put_number(struct mutation *mutation)
{
	struct slate number = { 0 };
	values_write_number(mutation->rng, &number);
	put_word(mutation, slate_open_text(&number));
	slate_finish(&number);
}

/* A word of the target's own, or else the plainest. */
static struct bytes pick_name(struct mutation *mutation)
{
	const struct bytes_list *constants = &mutation->knowledge->feedback.constants;
	size_t way = rng_below(mutation->rng, 4);
	if (way == 0 && constants->count > 0)
		return constants->items[rng_below(mutation->rng, constants->count)];
	return way == 1 ? values_pick_word(mutation->knowledge) : bytes_of_string("a");
}

/* Several tokens at once, where no one of them would be valid by itself. */
static void put_phrase(struct mutation *mutation)
{
	/* Shapes that most text languages share. N is a name, V a value, and S any symbol. */
	static const char *const shapes[] = {
		"N:V", "N=V",   "N V",    "N.N",      ",V",   "SV",  "VS",  "SNS",
		"N()", "N(V)",  "N(V,V)", "N(V,V,V)", "(V)",  "[V]", "{V}", "N[V]",
		"N{}", "(N:V)", "{N:V}",  "N;",       "N N;", "SS",
	};
	static const char *const values[] = { "1", "1", "2", "a", "\"a\"" };
	const struct vocabulary *vocabulary = &mutation->knowledge->vocabulary;
	struct rng *rng = mutation->rng;
	struct buffer phrase = { 0 };
	for (const char *at = shapes[rng_below(rng, COUNT_OF(shapes))]; *at; at++) {
		struct bytes piece =
			*at == 'N'   ? pick_name(mutation)
			: *at == 'V' ? bytes_of_string(values[rng_below(rng, COUNT_OF(values))])
			: *at == 'S' ? symbol_text(vocabulary, vocabulary_pick(vocabulary, rng))
				     : (struct bytes){ (const uint8_t *)at, 1 };
		if (phrase.size && piece.size && is_word_byte(phrase.data[phrase.size - 1]) &&
		    is_word_byte(piece.data[0]))
			buffer_append_byte(&phrase, ' ');
		buffer_append(&phrase, piece);
	}
	put_word(mutation, buffer_view(&phrase));
	buffer_finish(&phrase);
}

/* A whole valid input inside this one, as a statement may stand in a block. */
static void put_whole(struct mutation *mutation)
{
	put_word(mutation, pick_donor(mutation));
}

/* Many formats hold a zlib stream or a bare deflate stream, and no comparison leads to one. */
static void put_deflated(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	uint8_t packed[256];
	fill_piece(mutation, pick_size(rng, SIZE_MAX));
	z_stream stream = { .next_in = mutation->piece.data,
		            .avail_in = (uInt)mutation->piece.size,
		            .next_out = packed,
		            .avail_out = sizeof packed };
	if (deflateInit2(&stream, (int)rng_below(rng, 2), Z_DEFLATED,
	                 rng_one_in(rng, 3) ? -SMALLEST_WINDOW_BITS : SMALLEST_WINDOW_BITS, 1,
	                 Z_DEFAULT_STRATEGY) != Z_OK)
		return;
	deflate(&stream, Z_FINISH);
	deflateEnd(&stream);
	put_at(mutation, rng_below(rng, mutation->text.size + 1),
	       (struct bytes){ packed, stream.total_out });
}

void (*const operators[OPERATOR_COUNT])(struct mutation *mutation) = {
	change_byte,   put_run,      cut,          repeat,       cross,        cross_back,
	graft,         graft_record, join_records, put_constant, put_symbol,   put_guess,
	put_used_word, put_number,   put_phrase,   put_whole,    put_deflated,
};

#include "search/stages/operators.h"

#include <zlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/solver/records.h"

#define DRAWS 16
#define FIRST_TOKENS ((size_t)64)
#define NEAR_TOKENS 32
#define LIKELY_WORDS 2000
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

/* Puts the piece in place of a stretch of the text, with spaces where tokens would run together. */
static void put_tokens(struct mutation *mutation, size_t start, size_t end)
{
	const struct lexicon *lexicon = mutation->context->lexicon;
	struct buffer *piece = &mutation->piece;
	struct bytes text = text_of(mutation);
	bool is_parted =
		lexicon_needs_space(lexicon, bytes_slice(text, 0, start), buffer_view(piece));
	if (lexicon_needs_space(lexicon, buffer_view(piece), bytes_from(text, end)))
		buffer_append_byte(piece, ' ');
	replace(mutation, start, end, buffer_view(piece));
	if (is_parted)
		replace(mutation, start, start, bytes_of_string(" "));
}

static void write_tokens(struct mutation *mutation, struct bytes tokens)
{
	lexicon_join(mutation->context->lexicon, &mutation->piece, 0, tokens);
}

/* Adds to the piece, and inserts that anywhere, or puts it in place of a token. */
static void put_word(struct mutation *mutation, struct bytes word)
{
	struct bytes text = text_of(mutation);
	size_t at = pick_place(mutation);
	write_tokens(mutation, word);
	bool replaces = at < text.size && rng_one_in(mutation->rng, 2);
	put_tokens(mutation, at, replaces ? lex_one(mutation->context->lexicon, text, at).end : at);
}

/* One of the text's that is wanted, or failing that any other. Empty if the text is. */
static struct lexeme pick_lexeme(struct mutation *mutation,
                                 bool (*is_wanted)(const struct lexicon *, size_t token))
{
	const struct lexicon *lexicon = mutation->context->lexicon;
	struct lexeme lexemes[MAX_LEXEMES], lexeme = { 0 };
	size_t count = lex(lexicon, text_of(mutation), lexemes);
	for (size_t draw = 0; count > 0 && draw < DRAWS; draw++) {
		lexeme = lexemes[rng_below(mutation->rng, count)];
		if (is_wanted(lexicon, lexeme.token))
			break;
	}
	return lexeme;
}

static bool is_special(const struct lexicon *lexicon, size_t token)
{
	return lexicon->tokens[token].kind == TOKEN_IS_WORD ||
	       lexicon->tokens[token].kind == TOKEN_IS_OPERATOR;
}

static bool is_quoted(const struct lexicon *lexicon, size_t token)
{
	return lexicon->tokens[token].kind == TOKEN_IS_QUOTED;
}

/* The first tokens are the likeliest to be syntax. A word that has not been used yet is worth a few
 * more chances, and a mark that has never been seen fewer. */
static size_t pick_token(struct mutation *mutation)
{
	const struct lexicon *lexicon = mutation->context->lexicon;
	struct rng *rng = mutation->rng;
	bool seeks_unused = rng_one_in(rng, 6);
	for (size_t draw = 1;; draw++) {
		size_t token =
			TOKEN_NAME + rng_below(rng, size_min(lexicon->count - TOKEN_NAME,
		                                             FIRST_TOKENS << rng_below(rng, 8)));
		const struct token *entry = &lexicon->tokens[token];
		if (seeks_unused
		            ? draw == DRAWS || (entry->kind != TOKEN_IS_BASIC && !entry->is_used)
		            : draw == 2 || entry->is_seen)
			return token;
	}
}

static struct bytes pick_token_text(struct mutation *mutation)
{
	return token_text(mutation->context->lexicon, pick_token(mutation));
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
	for (size_t times = rng_one_in(rng, 8) ? pick_size(rng, SIZE_MAX) : 1; times > 0; times--)
		buffer_append(&mutation->piece, span);
	size_t at = rng_one_in(rng, 2) ? start : pick_place(mutation);
	replace(mutation, at, at, buffer_view(&mutation->piece));
}

static struct bytes pick_donor(struct mutation *mutation)
{
	return corpus_pick_donor(mutation->context->corpus, mutation->rng);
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
	replace(mutation, at, SIZE_MAX, bytes_from(donor, pick_like_place(mutation, at, donor)));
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
	const struct seed_list *solved = &mutation->context->corpus->with_roles;
	if (!roles_of(mutation) || seed->text.size == 0 || solved->count == 0)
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
	if (mutation->context->corpus->all.count > 0)
		records_join(mutation->context->corpus, mutation->seed, mutation->rng,
		             &mutation->piece);
	mutation->is_aligned &= mutation->piece.size == 0;
	if (mutation->piece.size > 0)
		replace(mutation, 0, SIZE_MAX, buffer_view(&mutation->piece));
}

static void put_constant(struct mutation *mutation)
{
	const struct bytes_list *constants = &mutation->context->corpus->constants;
	if (constants->count == 0)
		return;
	struct bytes constant = constants->items[rng_below(mutation->rng, constants->count)];
	if (rng_one_in(mutation->rng, 2))
		put_word(mutation, constant);
	else
		put_at(mutation, pick_place(mutation), constant);
}

static void put_token(struct mutation *mutation)
{
	do
		write_tokens(mutation, pick_token_text(mutation));
	while (rng_one_in(mutation->rng, 4));
	put_word(mutation, NO_BYTES);
}

/* Tokens that were found one after another were found in the same slot, so they are often alike. */
static void swap_token(struct mutation *mutation)
{
	const struct lexicon *lexicon = mutation->context->lexicon;
	struct lexeme old = pick_lexeme(mutation, is_special);
	size_t near = old.token + rng_below(mutation->rng, 2 * NEAR_TOKENS) - NEAR_TOKENS;
	bool takes_near = near < lexicon->count && rng_one_in(mutation->rng, 2);
	write_tokens(mutation, takes_near ? token_text(lexicon, near) : pick_token_text(mutation));
	put_tokens(mutation, old.start, old.end);
}

static struct bytes pick_ending(struct mutation *mutation, enum ending_place place, size_t token)
{
	return endings_pick(mutation->context->endings, ending_key(place, token), mutation->rng);
}

/* A token and what finishes it, which is a whole construct. */
static void put_construct(struct mutation *mutation)
{
	size_t token = pick_token(mutation);
	write_tokens(mutation, token_text(mutation->context->lexicon, token));
	put_word(mutation, pick_ending(mutation, ENDING_AFTER_TOKEN, token));
}

/* Another token's ending, as other operands for an instruction. */
static void put_ending(struct mutation *mutation)
{
	struct bytes text = text_of(mutation);
	size_t start = pick_lexeme(mutation, is_special).end;
	write_tokens(mutation, pick_ending(mutation, ENDING_ANYWHERE, 0));
	put_tokens(mutation, start,
	           rng_one_in(mutation->rng, 2)
	                   ? text.size
	                   : start + pick_span(mutation->rng, text, start).size);
}

/* Puts the text, or a span of it, inside a construct or a pair of brackets. */
static void wrap(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	struct bytes text = text_of(mutation), inner = text, opener, ending;
	size_t start = 0, token = pick_token(mutation);
	if (rng_one_in(rng, 2))
		inner = pick_span(rng, text, start = pick_place(mutation));
	opener = token_text(mutation->context->lexicon, token);
	ending = pick_ending(mutation, ENDING_AFTER_TOKEN, token);
	if (ending.size == 0) {
		opener = prior_pick(PRIOR_BRACKETS, rng);
		ending = bytes_slice(opener, 1, 2);
		opener.size = 1;
	}
	size_t at = word_boundary(ending, rng_below(rng, ending.size));
	write_tokens(mutation, opener);
	write_tokens(mutation, bytes_slice(ending, 0, at));
	write_tokens(mutation, inner);
	write_tokens(mutation, bytes_from(ending, rng_one_in(rng, 3) ? word_end(ending, at) : at));
	put_tokens(mutation, start, start + inner.size);
}

/* Puts the text in a few frames, one inside another, and now and then in very many of one kind. */
static void nest(struct mutation *mutation)
{
	const struct batch *frames = &mutation->context->corpus->frames;
	struct rng *rng = mutation->rng;
	bool is_deep = rng_one_in(rng, DRAWS);
	size_t chosen = SIZE_MAX;
	for (size_t depth = is_deep ? pick_size(rng, SIZE_MAX) : 1 + rng_below(rng, 3);
	     frames->count > 0 && depth > 0; depth--) {
		chosen = is_deep && chosen != SIZE_MAX ? chosen : rng_below(rng, frames->count);
		struct bytes frame = batch_text(frames, chosen);
		mutation->piece.size = 0;
		write_tokens(mutation, bytes_slice(frame, 0, frames->items[chosen].tag));
		write_tokens(mutation, text_of(mutation));
		write_tokens(mutation, bytes_from(frame, frames->items[chosen].tag));
		mutation->is_aligned = false;
		replace(mutation, 0, SIZE_MAX, buffer_view(&mutation->piece));
	}
}

/* A token, a word that the target has compared the input with, or one that it holds. */
static struct bytes pick_word(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	const struct bytes_list *words = rng_one_in(rng, 2) ? &mutation->context->corpus->constants
	                                                    : &mutation->context->words->ranked;
	if (words->count == 0 || rng_one_in(rng, 3))
		return token_text(mutation->context->lexicon,
		                  rng_below(rng, mutation->context->lexicon->count));
	size_t reach = words == &mutation->context->words->ranked
	                       ? size_min(words->count, LIKELY_WORDS << rng_below(rng, 4))
	                       : words->count;
	return words->items[rng_below(rng, reach)];
}

static void put_guess(struct mutation *mutation)
{
	struct lexeme old = pick_lexeme(mutation, is_operand);
	write_tokens(mutation, pick_word(mutation));
	if (rng_one_in(mutation->rng, 2))
		put_tokens(mutation, old.start, old.end);
	else
		put_word(mutation, NO_BYTES);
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

static void write_number(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	size_t way = rng_below(rng, 4);
	if (way < 3) {
		buffer_append(&mutation->piece,
		              prior_pick(way < 2 ? PRIOR_NUMBERS : PRIOR_BOUNDARIES, rng));
		return;
	}
	for (bool goes_on = true; goes_on;) {
		for (size_t left = 1 + rng_below(rng, rng_one_in(rng, 8) ? 40 : 3); left > 0;
		     left--)
			buffer_append_byte(&mutation->piece, (uint8_t)('0' + rng_below(rng, 10)));
		goes_on = rng_one_in(rng, 2);
		if (goes_on)
			buffer_append(&mutation->piece, prior_pick(PRIOR_NUMBER_MARKS, rng));
		else if (rng_one_in(rng, 2))
			buffer_append_byte(
				&mutation->piece,
				(uint8_t)((rng_one_in(rng, 2) ? 'a' : 'A') + rng_below(rng, 26)));
	}
}

static void put_number(struct mutation *mutation)
{
	struct lexeme old = pick_lexeme(mutation, is_operand);
	write_number(mutation);
	put_tokens(mutation, old.start, old.end);
}

static void write_content(struct mutation *mutation, uint8_t escape)
{
	struct rng *rng = mutation->rng;
	struct buffer *piece = &mutation->piece;
	size_t way = rng_below(rng, 10);
	if (way < 4)
		buffer_append_byte(piece, escape);
	if (way < 2)
		buffer_append(piece, prior_pick(PRIOR_ESCAPES, rng));
	else if (way < 5)
		buffer_append_byte(piece, (uint8_t)rng_below(rng, rng_one_in(rng, 4) ? 256 : 128));
	else if (way < 7)
		buffer_append(piece, prior_pick(PRIOR_CHARACTERS, rng));
	else if (way == 7)
		write_number(mutation);
	else /* strings often hold more of the same language */
		buffer_append(piece, way == 8 ? pick_word(mutation) : pick_donor(mutation));
}

/* Fills a string or a comment anew, or puts one in place of an operand. */
static void put_quoted(struct mutation *mutation)
{
	const struct lexicon *lexicon = mutation->context->lexicon;
	struct lexeme old =
		pick_lexeme(mutation, rng_one_in(mutation->rng, 4) ? is_operand : is_quoted);
	size_t token = old.token;
	for (size_t draw = 0; draw < DRAWS * DRAWS && !is_quoted(lexicon, token); draw++)
		token = pick_token(mutation);
	const struct token *quoted = &lexicon->tokens[token];
	if (!is_quoted(lexicon, token))
		return;
	buffer_append(&mutation->piece, token_opener(quoted));
	do
		write_content(mutation, quoted->escape ? quoted->escape : USUAL_ESCAPE);
	while (rng_one_in(mutation->rng, 3));
	buffer_append(&mutation->piece, token_closer(quoted));
	put_tokens(mutation, old.start, old.end);
}

/* Escapes and odd characters, where no string is known to be. */
static void put_content(struct mutation *mutation)
{
	bool is_file_mark = rng_one_in(mutation->rng, DRAWS);
	if (is_file_mark)
		buffer_append(&mutation->piece, prior_pick(PRIOR_FILE_MARKS, mutation->rng));
	else
		write_content(mutation, USUAL_ESCAPE);
	size_t at = is_file_mark ? 0 : pick_place(mutation);
	replace(mutation, at, at, buffer_view(&mutation->piece));
}

/* Several tokens at once, where no one of them would be valid by itself. */
static void put_phrase(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	struct bytes shape = prior_pick(PRIOR_PHRASES, rng);
	struct bytes plain_name = token_text(mutation->context->lexicon, TOKEN_NAME);
	for (size_t at = 0; at < shape.size; at++)
		write_tokens(mutation, shape.data[at] == 'V'   ? prior_pick(PRIOR_VALUES, rng)
		                       : shape.data[at] == 'T' ? pick_token_text(mutation)
		                       : shape.data[at] != 'N' ? bytes_slice(shape, at, at + 1)
		                       : rng_one_in(rng, 2)    ? pick_word(mutation)
		                                               : plain_name);
	put_word(mutation, NO_BYTES);
}

/* A whole valid input inside this one, as a statement may stand in a block. */
static void put_whole(struct mutation *mutation)
{
	put_word(mutation, pick_donor(mutation));
}

/* Another input before this one, which may declare what this one uses. */
static void put_in_front(struct mutation *mutation)
{
	if (rng_one_in(mutation->rng, 4))
		write_tokens(mutation, pick_ending(mutation, ENDING_IN_FRONT, 0));
	if (mutation->piece.size == 0) {
		write_tokens(mutation, pick_donor(mutation));
		write_tokens(mutation, prior_pick(PRIOR_SEPARATORS, mutation->rng));
	}
	put_tokens(mutation, 0, 0);
}

/* Repeats two spans equally often, which nests whatever lies between. Now and then it fills the
 * room. */
static void pump(struct mutation *mutation)
{
	struct rng *rng = mutation->rng;
	struct bytes text = text_of(mutation);
	size_t start = pick_place(mutation);
	struct bytes opening = pick_span(rng, text, start);
	struct bytes inner = pick_span(rng, text, start + opening.size);
	size_t end = start + opening.size + inner.size;
	struct bytes closing = rng_one_in(rng, 2) ? pick_span(rng, text, end) : NO_BYTES;
	size_t room = mutation->context->query->room;
	size_t most = (room - size_min(room, text.size)) / (opening.size + closing.size + 1);
	size_t bits = rng_below(rng, rng_one_in(rng, 4) ? bit_length(most) + 1 : 5);
	size_t repeats = size_min(((size_t)2 << bits) + rng_below(rng, 3) - 1, most);
	for (size_t i = 0; i < 2 * repeats + 1; i++)
		write_tokens(mutation, i < repeats ? opening : i == repeats ? inner : closing);
	put_tokens(mutation, start, end + closing.size);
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

static const struct {
	const char *group;
	void (*apply)(struct mutation *mutation);
} operators[] = {
	{ "havoc", change_byte },
	{ "havoc", put_run },
	{ "havoc", cut },
	{ "havoc", put_constant },
	{ "havoc", put_content },
	{ "havoc", put_deflated },
	{ "branch", put_token },
	{ "branch", swap_token },
	{ "branch", put_construct },
	{ "branch", put_ending },
	{ "splice", cross },
	{ "splice", cross_back },
	{ "splice", graft },
	{ "splice", graft_record },
	{ "splice", join_records },
	{ "splice", put_in_front },
	{ "nest", wrap },
	{ "nest", nest },
	{ "nest", put_whole },
	{ "literals", put_number },
	{ "literals", put_quoted },
	{ "literals", put_guess },
	{ "literals", put_used_word },
	{ "calls", put_phrase },
	{ "stress", repeat },
	{ "stress", pump },
};

_Static_assert(COUNT_OF(operators) == OPERATOR_COUNT, "the header counts the operators");

void operator_apply(size_t index, struct mutation *mutation)
{
	mutation->piece.size = 0;
	if (!(mutation->context->disabled_operators >> index & 1))
		operators[index].apply(mutation);
}

uint32_t operators_named(struct bytes group)
{
	uint32_t bits = 0;
	for (size_t i = 0; i < OPERATOR_COUNT; i++)
		bits |= (uint32_t)bytes_equal(group, bytes_of_string(operators[i].group)) << i;
	return bits;
}

void operators_list_names(struct buffer *names)
{
	for (size_t i = 0; i < OPERATOR_COUNT; i++)
		if (i == 0 || strcmp(operators[i].group, operators[i - 1].group) != 0)
			buffer_append_format(names, "%s%s", i ? ", " : "", operators[i].group);
}

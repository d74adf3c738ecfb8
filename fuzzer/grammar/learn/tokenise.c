/* tokenise.c: a token ends where a blank may be put in, but junk may not. */
#include "grammar/learn/tokenise.h"

#include "base/shrinker.h"
#include "base/word.h"
#include "lexicon/priors.h"

#define MAX_EXAMPLE_BYTES 80

/* An example, cut into its tokens. */
struct pieces {
	struct sighting items[MAX_EXAMPLE_BYTES];
	size_t count;
};

bool tokenise(struct terminals *terminals, struct bytes text, struct phrase *sentence)
{
	return terminals_split(terminals, text, sentence) && terminals_accepts(terminals, sentence);
}

/* What works only at the very start, as "#!" does, or swallows the very end, is no token. */
static bool has_odd_edge(struct terminals *terminals, struct bytes text)
{
	return (terminals->spacing.leading &&
	        !slot_accepts(terminals->query, (struct slot){ .after = text },
	                      bytes_of_string(" "))) ||
	       (!terminals->spacing.ignores_tail &&
	        slot_accepts(terminals->query, (struct slot){ .before = text }, JUNK));
}

static bool is_puzzling(struct terminals *terminals, struct bytes text)
{
	struct phrase sentence;
	return query_accepts(terminals->query, text) && !tokenise(terminals, text, &sentence) &&
	       !has_odd_edge(terminals, text);
}

struct puzzle {
	struct terminals *terminals;
	uint8_t last; /* stays, since a token is best studied with something after it */
};

static enum shrink_answer stays_puzzling(void *context, struct bytes text)
{
	const struct puzzle *puzzle = context;
	bool keeps_last = text.size > 0 && text.data[text.size - 1] == puzzle->last;
	return keeps_last && is_puzzling(puzzle->terminals, text) ? SHRINK_KEEPS : SHRINK_LOSES;
}

/* Drops what the target does not look at. */
static void drop_tail(struct terminals *terminals, struct buffer *example)
{
	for (size_t size = 1; size < example->size; size++) {
		struct bytes head = { example->data, size };
		if (may_part(example->data[size - 1], example->data[size]) &&
		    query_accepts(terminals->query, head) &&
		    query_accepts(terminals->query,
		                  (struct bytes){ example->data, example->size - 1 }))
			example->size = size;
	}
}

static bool ends_token(struct terminals *terminals, struct bytes example, size_t at)
{
	uint8_t before = example.data[at - 1], after = example.data[at];
	if (!terminals->spacing.free)
		return may_part(before, after) && !(is_word_byte(before) && is_word_byte(after));
	return may_part(before, after) &&
	       slot_accepts(terminals->query, slot_around(example, at, at), bytes_of_string(" "));
}

static void cut(struct terminals *terminals, struct bytes example, struct pieces *pieces)
{
	size_t start = 0, first_hollow = 0, last_hollow = 0;
	for (size_t at = 1; at <= example.size; at++) {
		if (at < example.size &&
		    slot_accepts(terminals->query, slot_around(example, at, at), JUNK)) {
			first_hollow = first_hollow > start ? first_hollow : at;
			last_hollow = at;
		} else if (at == example.size || ends_token(terminals, example, at)) {
			struct sighting piece = { .around = slot_around(example, start, at),
				                  .text = bytes_slice(example, start, at) };
			if (first_hollow > start) {
				piece.opener = bytes_slice(example, start, first_hollow);
				piece.closer = bytes_slice(example, last_hollow, at);
			}
			if (terminals_match_blank(terminals, piece.text) != piece.text.size)
				pieces->items[pieces->count++] = piece;
			start = at;
		}
	}
}

/* Whether most other letters or digits do in the place of its last one. */
static bool is_open(struct terminals *terminals, const struct sighting *piece)
{
	size_t end = piece->text.size;
	while (end > 0 && !is_word_byte(piece->text.data[end - 1]))
		end--;
	if (end == 0)
		return false;
	uint8_t last = piece->text.data[end - 1];
	uint8_t first = is_digit(last) ? '0' : is_upper(last) ? 'A' : 'a';
	uint8_t other[MAX_EXAMPLE_BYTES];
	memcpy(other, piece->text.data, piece->text.size);
	size_t accepted = 0;
	for (other[end - 1] = first; is_word_byte(other[end - 1]); other[end - 1]++)
		accepted += slot_accepts(terminals->query, piece->around,
		                         (struct bytes){ other, piece->text.size });
	return accepted >= (is_digit(last) ? 3 : 6);
}

static bool add_keyword(struct terminals *terminals, const struct sighting *piece)
{
	if (piece->text.size > MAX_TOKEN_BYTES || terminals->query->stopped ||
	    !terminals_add(terminals, piece->text, NULL))
		return false;
	uint8_t swapped[MAX_TOKEN_BYTES];
	bool swap = true;
	for (size_t i = 0; i < piece->text.size; i++) {
		uint8_t byte = piece->text.data[i];
		swapped[i] = is_letter(byte) && swap ? byte ^ 0x20 : byte;
		swap ^= is_letter(byte);
	}
	struct bytes mixed = { swapped, piece->text.size };
	terminals->tokens[terminals->count - 1].any_case =
		!bytes_equal(mixed, piece->text) && !is_open(terminals, piece) &&
		slot_accepts(terminals->query, piece->around, mixed);
	return true;
}

/* The gap at an index, with a blank to keep what goes there from the token before. */
static struct slot gap_at(struct terminals *terminals, size_t index, struct buffer *left)
{
	buffer_set(left, terminals->spacing.gaps[index].before);
	buffer_append_byte(left, ' ');
	return (struct slot){ buffer_view(left), terminals->spacing.gaps[index].after };
}

static bool is_comment(struct terminals *terminals, const struct sighting *piece)
{
	struct buffer left = { 0 };
	bool skipped = terminals->spacing.free && terminals->spacing.gap_count > 0 &&
	               slot_accepts(terminals->query, piece->around, bytes_of_string(" "));
	for (size_t i = 0; skipped && i < terminals->spacing.gap_count; i++)
		skipped = slot_accepts(terminals->query, gap_at(terminals, i, &left), piece->text);
	buffer_finish(&left);
	return skipped;
}

static bool learn_comment(struct terminals *terminals, struct sighting piece)
{
	for (size_t i = 0; i < terminals->comment_count; i++)
		if (token_class_widen(terminals->comments[i], &piece, terminals->rng))
			return true;
	if (terminals->comment_count == TERMINALS_MAX_COMMENTS)
		return false;
	struct buffer left = { 0 };
	piece.around = gap_at(terminals, 0, &left);
	struct token_class *kind =
		token_class_create(terminals->query, true, NULL, &piece, terminals->rng);
	buffer_finish(&left);
	if (kind)
		terminals->comments[terminals->comment_count++] = kind;
	return kind != NULL;
}

static bool learn_class(struct terminals *terminals, const struct sighting *piece)
{
	for (size_t i = 0; i < terminals->count; i++) {
		struct token_class *known = terminals->tokens[i].kind;
		if (known && token_class_widen(known, piece, terminals->rng))
			return true;
	}
	struct token_class *kind = token_class_create(terminals->query, terminals->spacing.free,
	                                              NULL, piece, terminals->rng);
	if (!kind)
		return false;
	/* What stands for the class must not be read as an earlier one. */
	struct buffer plain = { 0 };
	size_t token;
	automaton_plainest(&kind->automaton, &plain);
	bool taken = terminals_match(terminals, buffer_view(&plain), &token) == plain.size;
	bool added = terminals_add(terminals, taken ? piece->text : buffer_view(&plain), kind);
	buffer_finish(&plain);
	return added;
}

/* Where there are no blanks, a fixed word may well be a row of one-letter tokens. It is taken for
 * that if it is very short, or has such a token in it. */
static bool learn_letters(struct terminals *terminals, struct bytes word)
{
	size_t token, known = 0, before = terminals->count;
	for (size_t i = 0; i < word.size; i++)
		known += terminals_match(terminals, bytes_slice(word, i, i + 1), &token) &&
		         !terminals->tokens[token].kind;
	for (size_t i = 0; i < word.size && (known > 0 || word.size <= 2); i++)
		if (!terminals_match(terminals, bytes_slice(word, i, i + 1), &token))
			terminals_add(terminals, bytes_slice(word, i, i + 1), NULL);
	return terminals->count > before;
}

static bool learn_piece(struct terminals *terminals, const struct sighting *piece)
{
	/* A joined line, or a byte-order mark, may be skipped just as a comment is. */
	bool is_odd = piece->text.size > 1 && !is_graphic(piece->text.data[piece->text.size - 1]);
	if ((piece->opener.size > 0 || is_odd) && is_comment(terminals, piece))
		return learn_comment(terminals, *piece);
	if (piece->opener.size > 0 || is_open(terminals, piece))
		return learn_class(terminals, piece);
	return (!terminals->spacing.free && learn_letters(terminals, piece->text)) ||
	       add_keyword(terminals, piece);
}

/* A piece that reads as one of a class, but that no other of the class can stand for, is either a
 * keyword or one of a narrower class. */
static bool learn_if_special(struct terminals *terminals, const struct sighting *piece,
                             size_t token)
{
	const struct terminal *terminal = &terminals->tokens[token];
	if (!terminal->kind || bytes_equal(buffer_view(&terminal->text), piece->text) ||
	    slot_accepts(terminals->query, piece->around, buffer_view(&terminal->text)))
		return false;
	if (!is_open(terminals, piece) && piece->opener.size == 0)
		return add_keyword(terminals, piece);

	struct token_class *part = token_class_create(terminals->query, terminals->spacing.free,
	                                              terminal->kind, piece, terminals->rng);
	return part && terminals_add(terminals, piece->text, part);
}

/* A name that has to match another looks just like a keyword. */
static bool is_repeated(const struct pieces *pieces, size_t index)
{
	for (size_t i = 0; i < pieces->count; i++)
		if (i != index && bytes_equal(pieces->items[i].text, pieces->items[index].text))
			return true;
	return false;
}

/* With no blanks, a row of fixed tokens reads the same as a new token would. */
static bool is_spelled_already(const struct terminals *terminals, struct bytes text)
{
	struct phrase phrase;
	if (terminals->spacing.free || !terminals_split(terminals, text, &phrase))
		return false;
	for (size_t i = 0; i < phrase_view(&phrase).size; i++)
		if (terminals->tokens[phrase.tokens[i]].kind)
			return false;
	return true;
}

static bool learn_from_pieces(struct terminals *terminals, const struct pieces *pieces)
{
	size_t tokens[MAX_EXAMPLE_BYTES];
	for (size_t i = 0; i < pieces->count; i++) {
		const struct sighting *piece = &pieces->items[i];
		if (terminals_match(terminals, piece->text, &tokens[i]) != piece->text.size &&
		    !is_spelled_already(terminals, piece->text))
			return learn_piece(terminals, piece);
	}
	for (size_t i = 0; i < pieces->count; i++)
		if (!is_repeated(pieces, i) &&
		    learn_if_special(terminals, &pieces->items[i], tokens[i]))
			return true;
	return false;
}

bool tokenise_learn(struct terminals *terminals, struct bytes example)
{
	struct buffer small = { 0 };
	struct pieces pieces = { .count = 0 };
	buffer_append(&small, example);
	if (terminals->spacing.ignores_tail)
		drop_tail(terminals, &small);
	if (small.size > 0 && is_puzzling(terminals, buffer_view(&small))) {
		shrink_minimally(&small, stays_puzzling,
		                 &(struct puzzle){ terminals, small.data[small.size - 1] });
		if (terminals->spacing.ignores_tail)
			drop_tail(terminals, &small);
		if (small.size <= MAX_EXAMPLE_BYTES)
			cut(terminals, buffer_view(&small), &pieces);
	}
	bool learned = !terminals->query->stopped && learn_from_pieces(terminals, &pieces);
	buffer_finish(&small);
	return learned;
}

void tokenise_adopt(struct terminals *terminals, struct bytes word)
{
	size_t known;
	if (word.size < 2 || word.size > MAX_TOKEN_BYTES || word_end(word, 0) < word.size ||
	    is_digit(word.data[0]) || is_spelled_already(terminals, word))
		return;
	bool is_new = terminals_match(terminals, word, &known) != word.size;
	const struct token_class *names = is_new ? NULL : terminals->tokens[known].kind;
	if (is_new || (names && !slot_accepts(terminals->query, token_class_home(names), word)))
		terminals_add(terminals, word, NULL);
}

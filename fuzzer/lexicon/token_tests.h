/* token_tests.h: experiments that tell what a piece of text is to the target. Each compares it with
 * controls: the same text misspelled, or split by a space. */
#pragma once
#include "lexicon/lexicon.h"
#include "query/query.h"

/* A place in an input, where pieces of text are tried. */
struct slot {
	struct bytes before;
	struct bytes after;
};

/* The place of the bytes from start up to end. */
static inline struct slot slot_around(struct bytes whole, size_t start, size_t end)
{
	return (struct slot){ bytes_slice(whole, 0, start), bytes_from(whole, end) };
}

static inline bool slot_accepts(struct query *query, struct slot slot, struct bytes piece)
{
	return query_is_valid(query, slot.before, piece, slot.after);
}

/* Adds a candidate with the piece in the slot, tagged with the piece's size. */
void slot_add(struct slot slot, struct bytes piece, struct batch *batch);

static inline struct bytes slot_piece(struct slot slot, const struct batch *batch, size_t i)
{
	return bytes_slice(batch_text(batch, i), slot.before.size,
	                   slot.before.size + batch->items[i].tag);
}

/* Whether two such candidates drew the same response, with the error on the same side of the piece.
 */
bool slot_treats_alike(struct slot slot, const struct batch *batch, size_t i, size_t k);

/* The word with its last letter changed, in the n-th of several ways, to one that is no token.
 * A long one is first cut to fit. */
struct snippet misspell(const struct lexicon *lexicon, struct bytes word, size_t n);

/* Whether the target treats the word otherwise than its misspellings, which it treats alike. If it
 * treats the word in lower case the same, that replaces *word. */
bool test_word(struct query *query, const struct lexicon *lexicon, struct slot slot,
               struct snippet *word);

/* The token makes a valid input in the slot. Whether it serves there as more than a name, or than
 * two operators. */
bool test_essential(struct query *query, const struct lexicon *lexicon, struct slot slot,
                    size_t token);

/* Whether the text is viable after `before`, is not once a space splits it, and is no mere name. */
bool test_operator(struct query *query, struct bytes before, struct bytes text);

/* The response to a token that does not belong after `before`. Where that is viable, the target
 * judges late, and only the wording of a response tells which tokens do belong. */
struct answer test_stray_token(struct query *query, struct bytes before, struct bytes after);

/* Closers tend to be their openers backwards, less a mark or two. Lists those for the last marks of
 * a text, the shortest first, and then the end of the line. */
void list_closers(struct bytes text, struct bytes_list *mirrors);

/* Whether any text may follow the opener, up to a closer. If so, sets the closer and the escape
 * byte, which may be 0. */
bool test_opener(struct query *query, struct bytes before, struct bytes opener,
                 struct snippet *closer, uint8_t *escape);

/* Given a keyword that is special after `before`, appends the marks that make a mere name of it. */
void test_name_bytes(struct query *query, const struct lexicon *lexicon, struct bytes before,
                     struct bytes keyword, struct buffer *marks);

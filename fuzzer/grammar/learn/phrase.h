/* phrase.h: a short run of tokens, held by value. */
#pragma once
#include "base/bytes.h"

#define PHRASE_MAX_TOKENS 63

/* One that has grown too long has a count above the limit, stays so, and is never valid. */
struct phrase {
	uint8_t count;
	uint8_t tokens[PHRASE_MAX_TOKENS];
};

#define NO_TOKENS (&(struct phrase){ 0 })

/* All zeros is an empty list. Release `items` with free. */
struct phrases {
	struct phrase *items;
	size_t count;
	size_t capacity;
};

/* The tokens on either side of something in a sentence. */
struct place {
	struct phrase left, right;
};

static inline bool phrase_fits(const struct phrase *phrase)
{
	return phrase->count <= PHRASE_MAX_TOKENS;
}

static inline struct bytes phrase_view(const struct phrase *phrase)
{
	return (struct bytes){ phrase->tokens, size_min(phrase->count, PHRASE_MAX_TOKENS) };
}

static inline struct phrase phrase_of_token(size_t token)
{
	return (struct phrase){ 1, { (uint8_t)token } };
}

/* Needs at most PHRASE_MAX_TOKENS. */
static inline struct phrase phrase_of_tokens(struct bytes tokens)
{
	struct phrase phrase = { .count = (uint8_t)tokens.size };
	if (tokens.size > 0)
		memcpy(phrase.tokens, tokens.data, tokens.size);
	return phrase;
}

void phrase_append(struct phrase *phrase, const struct phrase *more);
struct phrase phrase_slice(const struct phrase *whole, size_t start, size_t end);

/* The whole, with `middle` for its tokens from start up to end. */
struct phrase phrase_replace(const struct phrase *whole, size_t start, size_t end,
                             const struct phrase *middle);

/* The sentence that has the phrase at the place. */
struct phrase phrase_at(const struct place *place, const struct phrase *phrase);

/* The place of the tokens from start up to end, in a phrase that stands at `home`. */
struct place place_within(const struct place *home, const struct phrase *phrase, size_t start,
                          size_t end);

void phrases_add(struct phrases *list, struct phrase phrase);

/* The shortest last. */
void phrases_sort(struct phrases *list);

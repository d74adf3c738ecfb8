/* corpus.h: the valid inputs that the search builds on. The kept ones are among them. */
#pragma once
#include "search/knowledge/lexer.h"

#define USES_PER_SYMBOL 64

struct sample {
	struct bytes text;
	struct token *tokens;
	size_t count;
	uint32_t signature;
};

/* A place between tokens: before token `at`, which may be the sample's count. */
struct cut {
	const struct sample *sample;
	size_t at;
};

/* All zeros is an empty corpus. */
struct corpus {
	struct sample *samples;
	size_t count;
	size_t capacity;
	size_t bytes_used;
	/* For each symbol, a fair selection of the places just after it. */
	struct symbol_uses {
		uint32_t total;
		struct use {
			uint32_t sample;
			uint32_t at;
		} chosen[USES_PER_SYMBOL];
	} uses[MAX_SYMBOLS];
	uint32_t exemplars[MAX_SYMBOLS]; /* samples that are picked more often */
	size_t exemplar_count;
	uint32_t *favourites; /* likewise, for having reached new blocks */
	size_t favourite_count;
	size_t favourite_capacity;
	uint8_t neighbours[MAX_SYMBOLS][MAX_SYMBOLS / 8];
};

void corpus_finish(struct corpus *corpus);

/* Copies the sample, unless it is long or memory is used up. Samples may move, so earlier cuts are
 * void. */
void corpus_add(struct corpus *corpus, const struct sample *sample, bool is_exemplary,
                struct rng *rng);

/* Likewise, for one that has reached a new block. */
void corpus_add_favourite(struct corpus *corpus, const struct sample *sample, struct rng *rng);

/* Replaces a sample's tokens by a new reading. */
void corpus_reread(struct corpus *corpus, size_t index, const struct token *tokens, size_t count,
                   struct rng *rng);

/* Favours short samples and rare symbols. An empty corpus gives an empty sample. */
const struct sample *corpus_pick(const struct corpus *corpus, const struct vocabulary *vocabulary,
                                 struct rng *rng);

/* Needs exemplar_count > 0. */
const struct sample *corpus_pick_exemplar(const struct corpus *corpus, struct rng *rng);

/* A cut just after a use of the symbol; its sample is NULL if there is none. */
struct cut corpus_pick_after(const struct corpus *corpus, size_t symbol, struct rng *rng);

/* Whether the two have stood side by side in a sample. */
static inline bool corpus_has_pair(const struct corpus *corpus, size_t left, size_t right)
{
	return corpus->neighbours[left][right / 8] >> (right % 8) & 1;
}

static inline size_t symbol_before(struct cut cut)
{
	return cut.at > 0 ? cut.sample->tokens[cut.at - 1].symbol : SYMBOL_EDGE;
}

static inline size_t symbol_after(struct cut cut)
{
	return cut.at < cut.sample->count ? cut.sample->tokens[cut.at].symbol : SYMBOL_EDGE;
}

bool sample_is_balanced(const struct vocabulary *vocabulary, const struct sample *sample,
                        size_t start, size_t end);

/* The text of the tokens from `start` up to `end`, with the spaces before each. */
static inline struct bytes sample_span(const struct sample *sample, size_t start, size_t end)
{
	return bytes_slice(sample->text, start > 0 ? sample->tokens[start - 1].end : 0,
	                   end > 0 ? sample->tokens[end - 1].end : 0);
}

/* All the text after the first `start` tokens. */
static inline struct bytes sample_rest(const struct sample *sample, size_t start)
{
	return bytes_slice(sample->text, sample_span(sample, 0, start).size, sample->text.size);
}

static inline struct bytes text_before(const struct sample *sample, size_t token)
{
	return bytes_slice(sample->text, 0, sample->tokens[token].start);
}

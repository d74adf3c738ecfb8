/* lexicon.h: the tokens of a language, as far as they are known, and how to write them side by
 * side.
 *
 * It starts with a name, a number, white space, each punctuation mark and the usual strings, and
 * grows by what the target is seen to treat as special. Tokens are numbered, and never removed. */
#pragma once

#include "base/hash_map.h"
#include "base/snippet.h"
#include "base/word.h"
#include "query/batch.h"

#define MAX_TOKENS 4096
#define MAX_TOKEN_BYTES 32

/* The tokens that every lexicon starts with. The first four stand for many spellings each. */
enum {
	TOKEN_NONE, /* also a byte that is no token */
	TOKEN_NAME,
	TOKEN_CAPITAL_NAME,
	TOKEN_NUMBER,
	TOKEN_SPACE,
	TOKEN_NEWLINE,
	TOKEN_TAB,
};

enum token_kind {
	TOKEN_IS_BASIC,    /* one of those above, or a single mark */
	TOKEN_IS_WORD,     /* a keyword, or a name that the target knows; it has a letter */
	TOKEN_IS_OPERATOR, /* several marks */
	TOKEN_IS_QUOTED,   /* a string or a comment: any text between an opener and a closer */
};

struct token {
	struct snippet text; /* where it has many spellings, the plainest */
	enum token_kind kind;
	uint16_t opens;      /* the quoted token that it is the opener of, or TOKEN_NONE */
	uint8_t opener_size; /* these two are of a quoted token, whose text has one byte between */
	uint8_t escape;      /* 0 if it has none */
	bool is_comment;     /* a quoted token that changes nothing where it stands */
	bool is_reserved;    /* the target has given it another verdict than a name */
	bool is_seen;        /* in a valid input, as syntax */
	bool is_used;        /* and no other spelling would have done there */
};

struct lexicon {
	struct token tokens[MAX_TOKENS];
	size_t count;
	struct hash_map by_text;
	uint16_t by_byte[256];
	uint8_t inner_pairs[256][256 / 8]; /* the bytes that stand side by side in some token */
	bool name_bytes[256];              /* letters, digits, and marks that go on a name */
	/* For the gap after a byte and the gap before it: how much more often a shortest valid
	 * input has had a space there than none. */
	int16_t spacing[2][256];
	int16_t usual_spacing; /* the same, for all gaps */
};

void lexicon_init(struct lexicon *lexicon);
void lexicon_finish(struct lexicon *lexicon);

/* TOKEN_NONE if the text is no token. */
size_t lexicon_find(const struct lexicon *lexicon, struct bytes text);

/* Adds a word or an operator unless it is known. Returns it, or TOKEN_NONE if there is no room. */
size_t lexicon_add(struct lexicon *lexicon, struct bytes text);

/* Adds a kind of string or comment, unless the opener has one. */
void lexicon_add_quoted(struct lexicon *lexicon, struct bytes opener, struct bytes closer,
                        uint8_t escape, bool is_comment);

/* Counts the gap between two tokens of a valid input that has no needless spaces. */
void lexicon_note_gap(struct lexicon *lexicon, uint8_t last, uint8_t next, bool has_space);

/* Whether the piece would run together with the text before it, into one token. */
bool lexicon_would_join(const struct lexicon *lexicon, struct bytes text, struct bytes piece);

/* Whether a piece needs a space to part it from the text before it. */
bool lexicon_needs_space(const struct lexicon *lexicon, struct bytes text, struct bytes piece);

/* Appends the piece to a text that begins at `start`, after a space if it needs one. */
void lexicon_join(const struct lexicon *lexicon, struct buffer *text, size_t start,
                  struct bytes piece);

/* Adds a candidate of three pieces, joined in that way. */
void batch_join(struct batch *batch, const struct lexicon *lexicon, struct bytes text,
                struct bytes piece, struct bytes rest);

static inline struct bytes token_text(const struct lexicon *lexicon, size_t token)
{
	return snippet_view(&lexicon->tokens[token].text);
}

static inline struct bytes token_opener(const struct token *quoted)
{
	return (struct bytes){ quoted->text.data, quoted->opener_size };
}

static inline struct bytes token_closer(const struct token *quoted)
{
	return bytes_slice(snippet_view(&quoted->text), quoted->opener_size + 1U,
	                   quoted->text.size);
}

static inline bool token_is_blank(const struct lexicon *lexicon, size_t token)
{
	return is_space(lexicon->tokens[token].text.data[0]);
}

static inline bool is_name(size_t token)
{
	return token == TOKEN_NAME || token == TOKEN_CAPITAL_NAME;
}

static inline bool is_operand(const struct lexicon *lexicon, size_t token)
{
	return is_name(token) || token == TOKEN_NUMBER ||
	       lexicon->tokens[token].kind == TOKEN_IS_QUOTED;
}

static inline bool lexicon_has_pair(const struct lexicon *lexicon, uint8_t first, uint8_t second)
{
	return lexicon->inner_pairs[first][second / 8] >> second % 8 & 1;
}

bool has_letter(struct bytes text);

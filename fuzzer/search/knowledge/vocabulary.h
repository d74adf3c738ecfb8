/* vocabulary.h: the symbols that the search builds inputs from.
 *
 * It starts with a name, a number, white space and each punctuation byte, and grows by what the
 * target is seen to treat as special. Symbols are numbered, and never removed. */
#pragma once
#include "base/hash_map.h"
#include "base/rng.h"
#include "search/knowledge/slate.h"
#include "search/knowledge/snippet.h"

#define MAX_SYMBOLS 512
#define MAX_REGIONS 16
#define MAX_NAMES 4096
#define MAX_TOKEN_BYTES 32

enum {
	SYMBOL_EDGE,     /* before the first token and after the last; also "none" */
	SYMBOL_FILLER,   /* text that the target does not parse, or a region left open */
	SYMBOL_ODD_BYTE, /* a control byte, or one beyond ASCII */
	SYMBOL_NAME,
	SYMBOL_CAPITAL_NAME,
	SYMBOL_NUMBER,
	SYMBOL_SPACE,
	SYMBOL_NEWLINE,
	FIRST_WRITABLE_SYMBOL = SYMBOL_NAME,
};

enum symbol_kind {
	KIND_CLASS, /* stands for many spellings */
	KIND_BYTE,
	KIND_KEYWORD,
	KIND_OPERATOR, /* any token that is neither a word nor one byte of punctuation */
	KIND_REGION,
};

struct symbol {
	struct snippet text; /* for a class or a region, a plain example */
	enum symbol_kind kind;
	struct region *opens;
	struct region *region;  /* for KIND_REGION */
	uint16_t next_operator; /* with the same first byte */
	/* The oldest symbol that has behaved as this one has, as one operator may like another. */
	uint16_t kin;
	int8_t bracket_step;
	bool is_operand;         /* it may stand in most places where a name may */
	uint16_t entrance_count; /* how many landmarks it is viable at */
	bool is_reserved;        /* it has been refused where a name was accepted */
	bool is_essential;       /* it has been needed where a name was refused */
	bool any_case;
	bool seen;   /* in a valid input, outside regions */
	bool proven; /* and, for a keyword, a mere name would not have done there */

	bool blank; /* it changes nothing wherever it is put, like a comment */
	uint32_t proof_attempts;
	uint32_t surveys;   /* of prefixes that end in it */
	uint32_t dead_ends; /* those that no space could follow */

	uint32_t space_trials; /* how often it seemed viable, and was asked again with a space after
	                          it */
	uint32_t space_failures;
	uint32_t blank_trials;
	uint32_t blank_failures;
};

/* A string or a comment: whatever lies between an opener and a closer is one token. */
struct region {
	uint16_t symbol;
	struct snippet opener;
	struct snippet closer;
	uint8_t escape;              /* 0 if none */
	bool not_after[MAX_SYMBOLS]; /* where the opener means something else, as a slash may */
};

struct vocabulary {
	struct symbol symbols[MAX_SYMBOLS];
	size_t count;
	struct region regions[MAX_REGIONS];
	size_t region_count;
	/* Words that go where any name goes, but that the target knows: its functions, say. */
	struct bytes_list names;
	bool name_bytes[256]; /* letters, digits, and any punctuation that goes with them */
	bool has_compounds;
	bool has_spaces; /* so words are written with one between them */

	/* How often each mark has fared alike with a space beside it and without, and only with. */
	struct {
		uint32_t joined;
		uint32_t only_parted;
	} joints[256];

	uint64_t kin_version; /* changes when any symbol's kin does */

	struct hash_map meanings; /* of a text's hash, to a struct meaning */
	uint16_t byte_symbols[256];
	uint16_t first_operators[256];
	/* The texts whose meaning has changed since the owner last emptied the list. */
	struct bytes_list changes;
};

struct meaning {
	uint16_t symbol; /* SYMBOL_EDGE if the text is no symbol */
	uint16_t name;   /* its place in names plus one, or 0 */
};

void vocabulary_init(struct vocabulary *vocabulary);
void vocabulary_finish(struct vocabulary *vocabulary);

struct meaning vocabulary_find(const struct vocabulary *vocabulary, struct bytes text);

/* Adds a keyword or an operator unless it is known. Returns its symbol, or SYMBOL_EDGE if there is
 * no room. */
uint16_t vocabulary_add(struct vocabulary *vocabulary, struct bytes text);

/* Returns whether the name was new, and fitted. */
bool vocabulary_add_name(struct vocabulary *vocabulary, struct bytes name);

void vocabulary_add_name_byte(struct vocabulary *vocabulary, uint8_t byte);

/* NULL if the opener already has one, or there is no room. */
struct region *vocabulary_add_region(struct vocabulary *vocabulary, struct bytes opener,
                                     struct bytes closer, uint8_t escape);

static inline struct bytes symbol_text(const struct vocabulary *vocabulary, size_t symbol)
{
	return snippet_view(&vocabulary->symbols[symbol].text);
}

/* 1 for a symbol that ends in an opening bracket, -1 for one that starts with a closing one. */
static inline int bracket_step(const struct vocabulary *vocabulary, size_t symbol)
{
	return vocabulary->symbols[symbol].bracket_step;
}

static inline size_t symbol_kin(const struct vocabulary *vocabulary, size_t symbol)
{
	return vocabulary->symbols[symbol].kin;
}

/* Whether the target often calls the symbol viable only because it has not yet seen it end. */
static inline bool often_misleads(const struct symbol *symbol)
{
	return symbol->space_failures > 0 && symbol->space_failures * 4 >= symbol->space_trials;
}

/* As `else` is, until the one place for it has been found. */
static inline bool is_orphan(const struct symbol *symbol)
{
	return symbol->kind == KIND_KEYWORD && !symbol->seen && symbol->entrance_count <= 1;
}

/* As a dot is, which a target may call viable wherever a number might be starting. */
static inline bool is_often_a_dead_end(const struct symbol *symbol)
{
	return symbol->dead_ends * 2 > symbol->surveys;
}

/* Whether writing the symbol after `last` would open a region. */
static inline bool symbol_opens_region(const struct vocabulary *vocabulary, size_t symbol,
                                       size_t last)
{
	const struct region *region = vocabulary->symbols[symbol].opens;
	return region && !region->not_after[last];
}

static inline bool stands_apart(const struct vocabulary *vocabulary, uint8_t mark)
{
	return vocabulary->joints[mark].only_parted > vocabulary->joints[mark].joined;
}

/* Any symbol that can be written, each as likely as the next. */
static inline size_t vocabulary_pick(const struct vocabulary *vocabulary, struct rng *rng)
{
	return FIRST_WRITABLE_SYMBOL + rng_below(rng, vocabulary->count - FIRST_WRITABLE_SYMBOL);
}

/* A name, which may be a compound such as check-sat, i32.add or null?. */
bool is_word(struct bytes text);

/* Of the word bytes that the text starts with. */
size_t first_part_size(struct bytes text);

/* The end of the further part of a compound that starts at `at`; just `at` if none does. */
size_t word_part_end(struct bytes text, size_t at);

/* Writes the piece, after a space if two tokens would otherwise run together. */
void vocabulary_join(const struct vocabulary *vocabulary, struct slate *slate, struct bytes piece);

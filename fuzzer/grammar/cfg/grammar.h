/* grammar.h: a context-free grammar over bytes. */
#pragma once
#include "base/bytes.h"
#include "base/hash_map.h"
#include "grammar/cfg/byte_set.h"

#define GRAMMAR_START 0 /* the number of the rule that is the root */
#define GRAMMAR_ENDLESS SIZE_MAX

enum symbol_kind {
	SYMBOL_RULE,
	SYMBOL_TEXT,
	SYMBOL_SET, /* any one byte of a set */
};

/* Equal texts, and equal sets, have equal symbols. */
struct symbol {
	enum symbol_kind kind;
	uint32_t id; /* an index into the grammar's rules, texts or sets */
};

struct alternative {
	struct symbol *symbols;
	size_t count;
};

struct rule {
	char *name; /* with no angle brackets; the writers number those that repeat */
	struct alternative *alternatives;
	size_t count;
	size_t capacity;
	bool keep; /* its name tells a reader something, so it is never written out in place */
};

/* All zeros is a grammar with no rules. */
struct grammar {
	struct rule *rules;
	size_t rule_count;
	size_t rule_capacity;
	struct bytes_list texts;
	struct hash_map text_ids;
	struct byte_set *sets;
	size_t set_count;
	size_t set_capacity;
};

/* The shortest text that a rule gives. Following `alternative` from rule to rule always ends. */
struct shortest {
	size_t size; /* GRAMMAR_ENDLESS if the rule gives no text at all */
	size_t alternative;
};

static inline struct symbol symbol_of_rule(size_t rule)
{
	return (struct symbol){ SYMBOL_RULE, (uint32_t)rule };
}

static inline bool symbol_equal(struct symbol a, struct symbol b)
{
	return a.kind == b.kind && a.id == b.id;
}

/* Frees the contents and leaves a grammar with no rules. */
void grammar_finish(struct grammar *grammar);

/* Adds a rule with no alternatives yet. That may move the rules. */
struct symbol grammar_add_rule(struct grammar *grammar, const char *name);

/* Appends a copy of the symbols as an alternative of the rule. */
void grammar_add(struct grammar *grammar, size_t rule, const struct symbol *symbols, size_t count);

static inline void grammar_add_one(struct grammar *grammar, size_t rule, struct symbol symbol)
{
	grammar_add(grammar, rule, &symbol, 1);
}

static inline void grammar_add_two(struct grammar *grammar, size_t rule, struct symbol first,
                                   struct symbol second)
{
	grammar_add(grammar, rule, (struct symbol[]){ first, second }, 2);
}

/* Takes all alternatives out of a rule. Release them with rule_finish. */
struct rule grammar_take_alternatives(struct grammar *grammar, size_t rule);
void rule_finish(struct rule *rule);

struct symbol grammar_text(struct grammar *grammar, struct bytes text);

/* A set of one byte gives a text. */
struct symbol grammar_set(struct grammar *grammar, const struct byte_set *set);

/* Puts fixed texts around every alternative of the root, which no rule may mention. */
void grammar_enclose(struct grammar *grammar, struct bytes prefix, struct bytes suffix);

/* An entry for each rule. Release with free. */
struct shortest *grammar_shortest(const struct grammar *grammar);

/* The size of an alternative's shortest text, or GRAMMAR_ENDLESS. */
size_t grammar_shortest_of(const struct grammar *grammar, const struct shortest *shortest,
                           const struct alternative *alternative);

/* The rules that the root leads to, itself first and then as they are met. Release with free. */
uint32_t *grammar_reachable(const struct grammar *grammar, size_t *count);

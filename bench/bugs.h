/* bugs.h: Depot, an invented scripting language whose interpreter has planted bugs.
 *
 * The whole script is parsed before any of it runs, so every bug lies behind valid syntax.
 * bugs.toml has an input for each. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum node_kind {
	NODE_NUMBER,
	NODE_TEXT,
	NODE_NAME,
	NODE_LIST,
	NODE_RECORD, /* of names and values in turn */
	NODE_UNARY,
	NODE_BINARY,
	NODE_INDEX, /* of a subject and one bound, or two for a slice */
	NODE_CALL,
	NODE_BUILTIN,
	NODE_BLOCK,
	NODE_STATEMENT,
};

struct node {
	enum node_kind kind;
	const char *word; /* the name, text, operator or keyword */
	long number;      /* a number's value, or the highest code that a text escapes */
	size_t count;
	struct node *first;
	struct node *next;
};

/* A NUL must follow the source. Reports a syntax error with its line and column, and exits. */
struct node *depot_parse(const char *source, size_t size);

void depot_run(const struct node *script);

/* Zeroed memory that is never freed. */
void *depot_allocate(size_t size);

/* The planted bugs. None returns. Built with NAME_BUGS, each prints its name and exits instead,
 * which gives the ground truth from a program that no fuzzer sees. */
void bug_add_to_nil(void);
void bug_divide(long dividend, long divisor);
void bug_remainder(long dividend, long divisor);
void bug_call_number(void);
void bug_order_lists(size_t left_count, size_t right_count);
void bug_give_from_loop(void);
void bug_far_index(long index);
void bug_put_in_nil(long index);
void bug_put_below(long index);
void bug_backward_range(long from, long to);
void bug_show_cycle(void);
void bug_long_name(const char *name);
void bug_index_at_end(const char *text);
void bug_join_exactly(size_t size);
void bug_trim_blanks(const char *text);
void bug_spell_negative(size_t digits);
void bug_read_dropped(void);
void bug_put_in_dropped(long value);
void bug_drop_twice(void);
void bug_peek(long address);
void bug_spool_list(void);
void bug_last_twice(void);
void bug_least_of_none(void);
void bug_most_of_none(void);
void bug_sort_slowly(void);
void bug_seal(long code);
void bug_open_vault(void);
void bug_wide_shift(void);
void bug_format_count(void);
void bug_repeated_key(void);
void bug_deep_list(size_t depth);
void bug_surrogate(long code);
void bug_size_of_task(void);
void bug_extra_argument(size_t count);
void bug_empty_else(void);
void bug_pad_to_size(size_t width);

/* pieces.h: tokens that a damaged text may lack, drawn from the text itself. Each function appends
 * to a list, and leaves out what the list already has. */
#pragma once
#include "base/verdict.h"

#define PIECES_BRACKETS ")]}>"
#define PIECES_QUOTES "\"'`"

void pieces_add(struct bytes_list *list, struct bytes piece);

/* Each byte of the set alone. */
void pieces_add_bytes(struct bytes_list *list, const char *set);

/* What the target said that it expected. */
void pieces_add_expected(struct bytes_list *list, struct verdict verdict);

/* The text's commonest words. */
void pieces_add_words(struct bytes_list *list, struct bytes text, size_t most);

/* The rest of each word of the text that starts as its last word does. */
void pieces_add_word_endings(struct bytes_list *list, struct bytes text, size_t most);

/* Many languages close a bracket and a name by repeating them with a mark between. This gives such
 * closers for the names that seem open, the latest first. The mark is the one that the text uses,
 * or with `guesses_mark`, each one for the brackets that it shows none for. */
void pieces_add_named_closers(struct bytes_list *list, struct bytes text, bool guesses_mark,
                              size_t most);

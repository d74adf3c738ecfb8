/* pieces.h: tokens that a damaged text may lack, drawn from the text itself. Each function appends
 * to a list, and leaves out what the list already has. */
#pragma once
#include "base/verdict.h"

#define PIECES_BRACKETS ")]}>"
#define PIECES_MARKS "/:,;=.-+*!#$%&?@\\^|~" /* the likeliest in a closer first */
#define PIECES_QUOTES "\"'`"

void pieces_add(struct bytes_list *list, struct bytes piece);

/* Each byte of the set alone. */
void pieces_add_bytes(struct bytes_list *list, const char *set);

/* What the target said that it expected. */
void pieces_add_expected(struct bytes_list *list, struct verdict verdict);

/* The text's commonest words. */
void pieces_add_words(struct bytes_list *list, struct bytes text, size_t most);

/* The commonest few words that stand alone on a line, as those that end a block do. */
void pieces_add_closing_words(struct bytes_list *list, struct bytes text);

/* The rest of each word of the text that starts as its last word does. */
void pieces_add_word_endings(struct bytes_list *list, struct bytes text, size_t most);

/* How often the text has the bracket that this one closes; 0 if it is no bracket. */
size_t pieces_count_openers(struct bytes text, struct bytes closer);

/* Many languages close a bracket and a name by repeating them with a mark between. This gives such
 * closers for at most so many open names of each kind of bracket, the latest first. If `guesses` is
 * NULL they have the mark that the text uses. Otherwise they are for the brackets that it shows no
 * mark for, with each of the guesses. */
void pieces_add_named_closers(struct bytes_list *list, struct bytes text, const char *guesses,
                              size_t most);

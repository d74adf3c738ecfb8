/* text.h: lines, numbers and quoted strings, for rule files and for targets' messages. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

#define TEXT_NOT_FOUND SIZE_MAX

/* Without white space at either end. */
struct bytes text_trim(struct bytes text);

/* Cuts what comes before the first separator, or all, off *rest. False once *rest is empty. */
bool text_split(struct bytes *rest, uint8_t separator, struct bytes *part);

/* Whether text is this word, in any letter case. */
bool text_is(struct bytes text, const char *word);

bool text_starts_with(struct bytes text, struct bytes start);
bool text_ends_with(struct bytes text, struct bytes end);

/* The offset of the first or last occurrence, or TEXT_NOT_FOUND. */
size_t text_find(struct bytes text, struct bytes wanted);
size_t text_find_last(struct bytes text, struct bytes wanted);

/* False unless text is one to nine decimal digits. */
bool text_to_number(struct bytes text, uint32_t *number);

/* As text_to_number, but it also takes 0x and hexadecimal digits, and any number of leading zeros.
 */
bool text_to_offset(struct bytes text, uint32_t *number);

/* The reverse of escape_quoted in C's style. Text that does not start with a double quote stands
 * for itself. */
bool text_unquote(struct buffer *raw, struct bytes quoted, struct error *err);

/* pattern.h: regular expressions over bytes (PCRE2, compiled to machine code). */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

struct pattern;

struct pattern_list {
	struct pattern **items;
	size_t count;
};

/* ^ and $ match at each line. NULL if the source is faulty. */
struct pattern *pattern_create(struct bytes source, struct error *err);

/* Accepts NULL. */
void pattern_destroy(struct pattern *pattern);

bool pattern_has_group(const struct pattern *pattern, const char *name);

/* Looks for the first match at or after start. A search that takes too long finds nothing. */
bool pattern_find(struct pattern *pattern, struct bytes text, size_t start);

/* Whether the last search took too long. */
bool pattern_gave_up(const struct pattern *pattern);

/* After a successful pattern_find: the whole match, as a part of that text. */
struct bytes pattern_match(const struct pattern *pattern);

/* Likewise for a named group. False if there is none, or it took no part in the match. */
bool pattern_group(const struct pattern *pattern, const char *name, struct bytes *group);

/* Appends a pattern that matches just this text. */
void pattern_escape(struct buffer *source, struct bytes text);

/* False, with the list unchanged, if the source is faulty. */
bool pattern_list_add(struct pattern_list *list, struct bytes source, struct error *err);

void pattern_list_finish(struct pattern_list *list);

/* text.h: string comparisons that do not go through the target's libc. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* What follows prefix in text, or NULL if text does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}

static inline bool text_equals(const char *a, const char *b)
{
	const char *rest = text_after(a, b);
	return rest && !*rest;
}

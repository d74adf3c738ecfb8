#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *memory)
{
	if (!memory) {
		fputs("bfuzz: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *alloc_zeroed(size_t count, size_t item_size)
{
	return checked(calloc(count ? count : 1, item_size));
}

void *alloc_resize(void *items, size_t count, size_t item_size)
{
	return checked(reallocarray(items, count ? count : 1, item_size));
}

void *alloc_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
	*capacity = needed > doubled ? needed : doubled;
	return alloc_resize(items, *capacity, item_size);
}

char *alloc_format(const char *format, ...)
{
	char *text;
	va_list args;
	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	return checked(length < 0 ? NULL : text);
}

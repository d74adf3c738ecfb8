/* alloc.h: allocation that never returns NULL. Running out of memory ends the program. */
#pragma once
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed storage for count items. Release with free. */
__attribute__((returns_nonnull, malloc)) void *alloc_zeroed(size_t count, size_t item_size);

/* As reallocarray. */
__attribute__((returns_nonnull)) void *alloc_resize(void *items, size_t count, size_t item_size);

/* Returns items with room for at least `needed`, doubling *capacity as required. */
__attribute__((returns_nonnull)) void *alloc_reserve(void *items, size_t *capacity, size_t needed,
                                                     size_t item_size);

/* As asprintf. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *alloc_format(const char *format, ...);

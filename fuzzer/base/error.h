/* error.h: bfuzz's own failures. They travel up to main, which prints them once. */
#pragma once
#include <errno.h>
#include <stdbool.h>

struct error {
	char message[2000]; /* the action, the object, the reason, and what to try */
};

__attribute__((format(printf, 3, 4))) void error_set(struct error *err, int errno_value,
                                                     const char *format, ...);

/* Both record a message in err and evaluate to false; fail_errno adds errno's text.
 * They are macros so that static analysis sees the false. */
#define fail(err, ...) (error_set(err, 0, __VA_ARGS__), false)
#define fail_errno(err, ...) (error_set(err, errno, __VA_ARGS__), false)

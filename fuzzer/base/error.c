#include "base/error.h"

#include <bsd/string.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, int errno_value, const char *format, ...)
{
	/* Formatted aside, so that the arguments may quote the earlier message. */
	struct error fresh;
	va_list args;
	va_start(args, format);
	vsnprintf(fresh.message, sizeof fresh.message, format, args);
	va_end(args);
	if (errno_value) {
		strlcat(fresh.message, ": ", sizeof fresh.message);
		strlcat(fresh.message, strerror(errno_value), sizeof fresh.message);
	}
	*err = fresh;
}

#include "executor/libraries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

char *library_find(const char *name, struct error *err)
{
	static const char *const places[] = { "forkserver", SHIM_FROM_BINDIR, "../forkserver",
		                              "../../forkserver" };
	char program[PATH_MAX] = { 0 };
	if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
		*strrchr(program, '/') = '\0';
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		char *path = alloc_format("%s/%s/%s", program, places[i], name);
		char *real = realpath(path, NULL);
		free(path);
		if (real)
			return real;
	}
	error_set(err, 0, "cannot find %s/" SHIM_FROM_BINDIR "/%s; install bfuzz again", program,
	          name);
	return NULL;
}

/* libraries.h: find the libraries that bfuzz preloads into targets. */
#pragma once
#include "base/error.h"

/* The absolute path, found from the program's own place, in a build tree or under any prefix.
 * Release with free. NULL if it is not there. */
char *library_find(const char *name, struct error *err);

/* sandbox.h: a temporary folder for each test, and paths into the build and the sources.
 * The strings last until the test ends. */
#pragma once
#include "base/bytes.h"

/* A path inside the test's own folder, which is made on first use and removed at exit. */
const char *sandbox_path(const char *relative);

/* Writes a file there and returns its path. */
const char *sandbox_write(const char *relative, struct bytes contents);

/* As sandbox_write, for an executable script. */
const char *sandbox_write_script(const char *relative, const char *text);

/* The contents of any file, with a NUL after them. */
struct bytes sandbox_read(const char *path);

const char *build_path(const char *relative);
const char *source_path(const char *relative);

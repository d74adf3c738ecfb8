/* libc.h: put functions of the shim's in the place of the C library's own. Rewriting its code also
 * catches the library's calls to itself, and leaves a sanitizer's wrappers in front. */
#pragma once

typedef void libc_function(void);

/* The library's own definition, whatever is interposed on it. NULL if there is none. */
libc_function *libc_find(const char *name);

/* Sends every call of that function to the stand-in, if the function can be found and changed. */
void libc_replace(const char *name, libc_function *stand_in);

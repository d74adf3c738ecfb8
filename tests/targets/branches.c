/* Calls a function for each letter of its input. argv[1] is "plain", "text" for the input in
 * argv[2], or when to load the library in argv[2]: "early" or "late". */
#include <dlfcn.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "toy.h"

#define LETTER(name)                                     \
	__attribute__((noinline)) static void name(void) \
	{                                                \
		puts(#name);                             \
	}

LETTER(letter_a)
LETTER(letter_b)
LETTER(letter_c)
LETTER(letter_d)

static void *library;
static void *volatile hoard;

static void parse_by_library(const char *path)
{
	library = library ? library : dlopen(path, RTLD_NOW);
	toy_require(library, "dlopen");
	int (*parse)(const char *);
	*(void **)&parse = dlsym(library, "plugin_parse");
	printf("%d\n", parse(toy_text));
	dlclose(library);
	library = NULL;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "plain";
	if (strcmp(mode, "early") == 0)
		library = dlopen(argv[2], RTLD_NOW);
	if (strcmp(mode, "text") == 0)
		toy_size = (size_t)snprintf(toy_text, sizeof toy_text, "%s", argv[2]);
	else
		toy_read(STDIN_FILENO);
	for (const char *at = toy_text; *at; at++) {
		if (*at == 'a')
			letter_a();
		if (*at == 'b')
			letter_b();
		if (*at == 'c')
			letter_c();
		if (*at == 'd')
			letter_d();
		if (*at == 'L' && argc > 2)
			parse_by_library(argv[2]);
		if (*at == '!') /* a worker cannot undo this */
			syscall(SYS_setpgid, 0, 0);
		if (*at == '*')
			*(volatile char *)argv[argc] = 0;
		if (*at == 'R')
			printf("%x\n", *(volatile const char *)(uintptr_t)letter_d);
		if (*at == 'M')
			return (hoard = malloc((size_t)200 << 20)) ? 0 : 3;
	}
	return toy_judge();
}

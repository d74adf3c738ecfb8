/* main.c: give a subject its standard input, or the file that its argument names. */
#include <errno.h>
#include <string.h>

#include "subject.h"

#define MAX_INPUT_BYTES ((size_t)1 << 20)
#define STATUS_TROUBLE 2

int main(int argc, char **argv)
{
	static uint8_t input[MAX_INPUT_BYTES + 1];
	if (argc > 2) {
		fprintf(stderr, "usage: %s [FILE]\n", argv[0]);
		return STATUS_TROUBLE;
	}
	const char *name = argc == 2 ? argv[1] : "standard input";
	FILE *file = argc == 2 ? fopen(name, "rb") : stdin;
	size_t size = file ? fread(input, 1, sizeof input, file) : 0;
	if (!file || ferror(file)) {
		fprintf(stderr, "cannot read %s: %s\n", name, strerror(errno));
		return STATUS_TROUBLE;
	}
	if (size > MAX_INPUT_BYTES) {
		fprintf(stderr, "%s has more than %zu bytes\n", name, MAX_INPUT_BYTES);
		return STATUS_TROUBLE;
	}
	return subject_parse(input, size, stderr);
}

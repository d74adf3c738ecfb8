/* grammar_recall.c: prints, for each file, 1 if the grammar gives its contents and 0 if not. */
#include <stdio.h>

#include "base/file.h"
#include "base/observation.h"
#include "grammar/cfg/read.h"
#include "grammar/cfg/recogniser.h"

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs("usage: grammar_recall GRAMMAR FILE...\n", stderr);
		return 2;
	}
	struct error err;
	struct grammar grammar = { 0 };
	struct buffer text = { 0 };
	bool ok = grammar_load(&grammar, argv[1], &err);
	struct recogniser *recogniser = ok ? recogniser_create(&grammar) : NULL;
	for (int i = 2; ok && i < argc; i++) {
		ok = file_read(argv[i], RUN_MAX_INPUT_BYTES, &text, &err);
		if (ok)
			printf("%d\n", recogniser_accepts(recogniser, buffer_view(&text)));
	}
	if (!ok)
		fprintf(stderr, "grammar_recall: %s\n", err.message);
	recogniser_destroy(recogniser);
	buffer_finish(&text);
	grammar_finish(&grammar);
	return !ok;
}

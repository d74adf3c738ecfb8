/* dictionary.h: token files in the format of AFL++ and libFuzzer. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"
#include "base/hash_map.h"

#define DICTIONARY_NAME "tokens.dict"
#define DICTIONARY_MAX_FILE_BYTES ((size_t)4 << 20)
#define DICTIONARY_MAX_TOKEN_BYTES 128        /* as AFL++ reads */
#define DICTIONARY_MAX_PRINTED_TOKEN_BYTES 64 /* as libFuzzer reads */

/* Distinct tokens, in the order that they came. All zeros is empty. */
struct dictionary {
	struct bytes_list tokens;
	struct hash_map hashes;
	/* If set, it hears of each bad line or file and the rest is loaded, as in AFL++. Otherwise
	 * the first fault is an error. */
	void (*warn)(const char *message);
};

/* Says whether the token was new. An empty one never is. */
bool dictionary_add(struct dictionary *dictionary, struct bytes token);

void dictionary_finish(struct dictionary *dictionary);

/* Adds the entries of a dictionary's text, up to a level. An error names `name` and the line. */
bool dictionary_parse(struct dictionary *dictionary, struct bytes text, unsigned long max_level,
                      const char *name, struct error *err);

/* Adds what -x names: FILE, FILE@LEVEL, or a folder with one token in each file. */
bool dictionary_load(struct dictionary *dictionary, const char *source, struct error *err);

/* Appends a file that both AFL++ and libFuzzer load, leaving out tokens too long for either. */
void dictionary_print(const struct dictionary *dictionary, struct buffer *text);

/* oddities.h: responses that were not taken for crashes but might be, for the user to decide. */
#pragma once
#include "base/observation.h"

enum {
	ODDITIES_MAX = 8
};

/* The first of each kind, as printable text. All zeros is empty. */
struct oddities {
	struct oddity {
		uint64_t key;
		const char *why;
		int status;
		char message[128]; /* the words that it starts with, which others of its kind share
		                    */
		char input[256];
	} items[ODDITIES_MAX];
	size_t count;
};

/* Borrows why for good. */
void oddities_add(struct oddities *oddities, struct bytes input,
                  const struct observation *observation, const char *why);

/* Appends a paragraph, if there are any, with the rule that makes each a finding. */
void oddities_print(const struct oddities *oddities, const char *adapter_path, struct buffer *text);

/* hello.c: the paper's Figure 5. It accepts whatever starts with HELLO. */
#include <string.h>

#include "subject.h"

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	(void)messages;
	for (size_t i = 0; i < 3; i++) {
		if (i == size)
			return SUBJECT_INCOMPLETE;
		if (data[i] != (uint8_t) "HEL"[i])
			return SUBJECT_INCORRECT;
	}
	/* The last two bytes are judged together, so a search has to backtrack. */
	if (size < 5)
		return SUBJECT_INCOMPLETE;
	return memcmp(data + 3, "LO", 2) == 0 ? SUBJECT_COMPLETE : SUBJECT_INCORRECT;
}

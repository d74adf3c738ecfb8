/* refusals.h: what confinement has kept a target from doing, for telling the user. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum refusal_kind {
	REFUSED_WRITE,
	REFUSED_NETWORK,
	REFUSED_LOCAL_SOCKET, /* libc tries one for any look-up of a user, and does without */
	REFUSED_SIGNAL,
	REFUSED_FILE_SIZE,
};

enum {
	MAX_REFUSALS = 16
};

/* No two are the same. */
struct refusals {
	struct refusal {
		enum refusal_kind kind;
		char path[512]; /* of a write, without links; otherwise empty */
	} items[MAX_REFUSALS];
	size_t count;
};

bool refusals_have(const struct refusals *refusals, const struct refusal *refusal);

/* Does nothing if it is there already, or there is no room. */
void refusals_add(struct refusals *refusals, enum refusal_kind kind, const char *path);

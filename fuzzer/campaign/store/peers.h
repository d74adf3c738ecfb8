/* peers.h: read what the other fuzzers in the same output folder find, AFL++ among them. */
#pragma once
#include "base/bytes.h"
#include "base/hash_map.h"

/* Borrows both names. Otherwise all zeros to begin with. */
struct peers {
	const char *output;
	const char *own_name;
	struct hash_map next_ids; /* by the hash of a peer's name */
	struct hash_map given;    /* hashes of contents, since peers copy each other's inputs */
};

/* Appends entries of the peers' queues that it has not given before, a bounded amount at a time.
 * Their files change underfoot, so one that cannot be read is passed over, and one that may be
 * half written is read again later. */
void peers_collect(struct peers *peers, struct bytes_list *inputs);

void peers_finish(struct peers *peers);

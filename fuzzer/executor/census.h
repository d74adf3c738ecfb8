/* census.h: see whether every thread of a running target is asleep, waiting for something. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	CENSUS_MAX_PROCESSES = 64
};

/* In rising order of activity. */
enum activity {
	ACTIVITY_BLOCKED, /* with no time limit */
	ACTIVITY_DOZING,  /* until a time, or on a descriptor that the outside may wake */
	ACTIVITY_BUSY,    /* or nothing can be seen of it */
};

struct census {
	enum activity activity; /* of the most active thread */
	uint64_t sleeps;        /* grows whenever any thread has run in between */
	pid_t processes[CENSUS_MAX_PROCESSES];
	size_t count;
};

/* Looks at the descendants of a process, which has to descend from this one. */
struct census census_take(pid_t ancestor, bool has_network);

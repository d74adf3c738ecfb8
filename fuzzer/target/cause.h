/* cause.h: name what is behind a crash or a hang, so that one bug is one finding. */
#pragma once
#include "base/observation.h"

/* Printable ASCII. That of a crash reads `KIND "MESSAGE" at FRAME from FRAME`, where all but the
 * kind may be missing. */
struct cause {
	char text[1024];
};

/* The message is left without numbers, quotations and echoes of the input. */
struct cause cause_of_crash(const struct observation *observation, struct bytes input);

/* A hang has no one place, so its cause is the shape of its minimised input: that text without
 * spaces, and with all numbers and all one-letter names alike. */
struct cause cause_of_hang(struct bytes minimised);

/* Whether both are of one kind, at one place. One may list fewer callers than the other; two
 * overflows of the stack need only share a function. */
bool cause_shares_place(const struct cause *a, const struct cause *b);

/* Whether both have the same first frame, whatever their kinds. */
bool cause_shares_frame(const struct cause *a, const struct cause *b);

/* Whether they are one bug: they share a place, and one's message starts the other's or differs
 * from it in one word of several. */
bool cause_is_same(const struct cause *a, const struct cause *b);

/* Whether it is a smashed stack, and says whose. */
bool cause_names_smashed_function(const struct cause *cause);

/* Words in the output that speak of a bug in the program, and are no echo of the input; or none. */
struct bytes cause_find_alarm(struct bytes output, struct bytes input);

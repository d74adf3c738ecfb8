/* evidence.h: what junk tests have shown about one shape of message, so that most verdicts need no
 * test. One message can mean either thing, so results are kept apart by the error's situation. */
#pragma once
#include "base/bytes.h"

/* Where the message puts the error. */
enum where {
	WHERE_UNKNOWN,
	WHERE_BINARY, /* unknown, in an input that is not text */
	WHERE_LAST_TOKEN,
	WHERE_LAST_LINE,
	WHERE_OPEN_QUOTE,
	WHERE_EARLIER,
	WHERE_COUNT,
	WHERE_END = WHERE_COUNT, /* always incomplete, so it has no evidence */
};

/* A byte falls in one of these classes: a letter, a digit, a space, a line break,
 * each punctuation mark, or anything else. */
#define BYTE_CLASSES 36

/* The classes of two bytes of a rejected input. */
struct situation {
	uint8_t ending;  /* its last */
	uint8_t culprit; /* the one at the error's index, which may open a comment; else the last */
	bool has_index;
};

struct tally {
	uint8_t viable;
	uint8_t dead;
};

/* For one shape and one `where`. All zeros knows nothing. */
struct evidence {
	struct tally all;
	struct tally by_ending[BYTE_CLASSES];
	struct tally by_culprit[BYTE_CLASSES];
	uint16_t uses[BYTE_CLASSES];
	/* A bit for each ending after which an input passed for dead, and was then found to be the
	 * start of an accepted one. */
	uint64_t refuted_endings;
	/* How many more tests get long junk, since it alone has lately changed this error. */
	uint8_t long_junk_credit;
	bool needs_all_junk; /* a kind other than the last has changed this error */
};

enum belief {
	BELIEF_NONE,        /* test this input */
	BELIEF_LIKELY_DEAD, /* test it, but one kind of junk will do */
	BELIEF_VIABLE,
	BELIEF_DEAD,
};

enum summary {
	SUMMARY_MIXED,
	SUMMARY_VIABLE,
	SUMMARY_DEAD,
	SUMMARY_VIABLE_SO_FAR, /* in too few tests to rely on */
	SUMMARY_DEAD_SO_FAR,
};

uint8_t evidence_class(uint8_t byte);

/* index may be VERDICT_NO_INDEX. */
struct situation evidence_situation(struct bytes input, size_t index);

/* A byte of that class. */
uint8_t evidence_class_example(unsigned ending);

/* What to take an input for. Counts the use, and asks for a test now and then however sure. */
enum belief evidence_consult(struct evidence *evidence, struct situation situation);

/* Whether a test that is about to say "dead" should try long junk first. Counts the use. */
bool evidence_spend_long_junk(struct evidence *evidence);

/* Long junk has changed an error that other junk did not. */
void evidence_credit_long_junk(struct evidence *evidence);

void evidence_record(struct evidence *evidence, struct situation situation, bool is_viable);

/* From now on every input is taken for viable. */
void evidence_refute_all(struct evidence *evidence);

/* What the tests say, whatever the ending.  */
enum summary evidence_summary(const struct evidence *evidence);

/* Starts from the summary of an earlier campaign. */
void evidence_assume(struct evidence *evidence, enum summary summary);

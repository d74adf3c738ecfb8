#include "adapters/evidence.h"

#include "base/ascii.h"

/* Calling a viable input dead hides part of the language; the reverse only wastes a few runs. So
 * "dead" takes more tests, and no dissent. */
#define TESTS_FOR_VIABLE 4
#define TESTS_FOR_DEAD 12
/* For an ending, where all endings have been dead so far, and where they have not. */
#define TESTS_FOR_LIKE_ENDING 2
#define TESTS_FOR_UNLIKE_ENDING 8
#define VIABLE_MAJORITY 8
/* Counts are halved here, so that a lone dissent is forgotten in time. */
#define TALLY_LIMIT 128
#define RECHECK_INTERVAL 256

static const char ending_examples[ENDING_COUNT + 1] = "\1a0 \n!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";

unsigned evidence_ending(struct bytes input)
{
	uint8_t byte = input.size > 0 ? input.data[input.size - 1] : '\n';
	if (is_word_byte(byte))
		byte = is_digit(byte) ? '0' : 'a';
	else if (is_space(byte) && byte != '\n')
		byte = ' ';
	const char *found = memchr(ending_examples, byte, ENDING_COUNT);
	return found ? (unsigned)(found - ending_examples) : 0;
}

uint8_t evidence_ending_example(unsigned ending)
{
	return (uint8_t)ending_examples[ending];
}

enum summary evidence_summary(const struct evidence *evidence)
{
	struct tally all = evidence->all;
	if (all.dead == 0)
		return all.viable >= TESTS_FOR_VIABLE ? SUMMARY_VIABLE : SUMMARY_VIABLE_SO_FAR;
	if (all.viable == 0)
		return all.dead >= TESTS_FOR_DEAD ? SUMMARY_DEAD : SUMMARY_DEAD_SO_FAR;
	return SUMMARY_MIXED;
}

static enum belief believe(const struct evidence *evidence, unsigned ending)
{
	struct tally tally = evidence->by_ending[ending];
	enum summary summary = evidence_summary(evidence);
	if (summary == SUMMARY_VIABLE)
		return BELIEF_VIABLE;
	if (tally.viable == 0 && tally.dead >= (summary == SUMMARY_DEAD ? TESTS_FOR_LIKE_ENDING
	                                                                : TESTS_FOR_UNLIKE_ENDING))
		return BELIEF_DEAD;
	if (tally.viable >= TESTS_FOR_VIABLE && tally.viable >= tally.dead * VIABLE_MAJORITY)
		return BELIEF_VIABLE;
	return BELIEF_NONE;
}

enum belief evidence_consult(struct evidence *evidence, unsigned ending)
{
	if (evidence->refuted_endings >> ending & 1)
		return BELIEF_VIABLE;
	unsigned uses = ++evidence->uses[ending];
	bool is_early_recheck = uses == 4 || uses == 16 || uses == 64;
	if (is_early_recheck || uses % RECHECK_INTERVAL == 0)
		return BELIEF_NONE;
	return believe(evidence, ending);
}

bool evidence_wants_long_junk(const struct evidence *evidence)
{
	/* A message that has also meant "viable" is the likelier to come from inside something. */
	unsigned dead = evidence->all.dead;
	if (evidence->swallows_junk || dead < 2)
		return true;
	return evidence->all.viable > 0 && (dead < TESTS_FOR_DEAD || dead % 32 == 0);
}

static void count(struct tally *tally, bool is_viable)
{
	if (is_viable)
		tally->viable++;
	else
		tally->dead++;
	if (tally->viable + tally->dead >= TALLY_LIMIT)
		*tally = (struct tally){ tally->viable / 2, tally->dead / 2 };
}

void evidence_record(struct evidence *evidence, unsigned ending, bool is_viable)
{
	count(&evidence->all, is_viable);
	count(&evidence->by_ending[ending], is_viable);
}

void evidence_refute_all(struct evidence *evidence)
{
	evidence->refuted_endings = (UINT64_C(1) << ENDING_COUNT) - 1;
}

void evidence_assume(struct evidence *evidence, enum summary summary)
{
	static const struct tally least[] = {
		[SUMMARY_MIXED] = { .viable = 1, .dead = 1 },
		[SUMMARY_VIABLE] = { .viable = TESTS_FOR_VIABLE },
		[SUMMARY_DEAD] = { .dead = TESTS_FOR_DEAD },
		[SUMMARY_VIABLE_SO_FAR] = { .viable = 1 },
		[SUMMARY_DEAD_SO_FAR] = { .dead = 1 },
	};
	evidence->all = least[summary];
}

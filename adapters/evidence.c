#include "adapters/evidence.h"

#include "base/ascii.h"

/* Calling a viable input dead hides part of the language; the reverse only wastes a few runs. So
 * "dead" takes more tests, and no dissent. */
#define TESTS_FOR_VIABLE 4
#define TESTS_FOR_DEAD 8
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

enum belief evidence_summary(const struct evidence *evidence)
{
	struct tally all = evidence->all;
	if (all.dead == 0 && all.viable >= TESTS_FOR_VIABLE)
		return BELIEF_VIABLE;
	return all.viable == 0 && all.dead >= TESTS_FOR_DEAD ? BELIEF_DEAD : BELIEF_NONE;
}

static enum belief believe(const struct evidence *evidence, unsigned ending)
{
	struct tally tally = evidence->by_ending[ending];
	enum belief summary = evidence_summary(evidence);
	if (summary == BELIEF_VIABLE)
		return BELIEF_VIABLE;
	if (tally.viable == 0 && tally.dead >= (summary == BELIEF_DEAD ? 1 : TESTS_FOR_DEAD))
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

void evidence_assume(struct evidence *evidence, enum belief belief)
{
	if (belief == BELIEF_NONE)
		evidence->all = (struct tally){ .viable = 1, .dead = 1 };
	else if (belief == BELIEF_VIABLE)
		evidence->all = (struct tally){ .viable = TESTS_FOR_VIABLE };
	else
		evidence->all = (struct tally){ .dead = TESTS_FOR_DEAD };
}

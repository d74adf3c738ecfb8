#include "adapters/rules/evidence.h"

#include "base/ascii.h"
#include "base/verdict.h"

/* Calling a viable input dead hides part of the language; the reverse only wastes a few runs. So
 * "dead" takes more tests, and no dissent. */
#define TESTS_FOR_VIABLE 4
#define TESTS_FOR_DEAD 12
/* For an ending, where all endings have been dead so far, and where they have not. */
#define TESTS_FOR_LIKE_ENDING 2
#define TESTS_FOR_UNLIKE_ENDING 8
#define MAJORITY 8
/* Counts are halved here, so that a lone dissent is forgotten in time. */
#define TALLY_LIMIT 128
#define RECHECK_INTERVAL 256
/* With no index, the end of the input may draw the very message that a wrong token does. */
#define RECHECK_INTERVAL_IF_UNPLACED 8
#define TESTS_WITH_ALL_JUNK 4
#define LONG_JUNK_CREDIT 16

static const char class_examples[BYTE_CLASSES + 1] = "\1a0 \n!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";

uint8_t evidence_class(uint8_t byte)
{
	if (is_word_byte(byte))
		byte = is_digit(byte) ? '0' : 'a';
	else if (is_space(byte) && byte != '\n')
		byte = ' ';
	const char *found = byte ? strchr(class_examples, byte) : NULL;
	return found ? (uint8_t)(found - class_examples) : 0;
}

struct situation evidence_situation(struct bytes input, size_t index)
{
	uint8_t ending = evidence_class(input.size > 0 ? input.data[input.size - 1] : '\n');
	return (struct situation){ ending,
		                   index < input.size ? evidence_class(input.data[index]) : ending,
		                   index != VERDICT_NO_INDEX };
}

uint8_t evidence_class_example(unsigned ending)
{
	return (uint8_t)class_examples[ending];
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

static enum belief believe(const struct evidence *evidence, struct situation situation)
{
	struct tally tally = evidence->by_ending[situation.ending];
	enum summary summary = evidence_summary(evidence);
	if (summary == SUMMARY_VIABLE)
		return BELIEF_VIABLE;
	struct tally culprit = evidence->by_culprit[situation.culprit];
	bool culprit_is_dead =
		culprit.dead >= TESTS_FOR_LIKE_ENDING && culprit.dead >= culprit.viable * MAJORITY;
	if (culprit_is_dead && tally.viable == 0 &&
	    tally.dead >=
	            (summary == SUMMARY_DEAD ? TESTS_FOR_LIKE_ENDING : TESTS_FOR_UNLIKE_ENDING))
		return BELIEF_DEAD;
	if (tally.viable >= TESTS_FOR_VIABLE && tally.viable >= tally.dead * MAJORITY)
		return BELIEF_VIABLE;
	return BELIEF_NONE;
}

enum belief evidence_consult(struct evidence *evidence, struct situation situation)
{
	if (evidence->refuted_endings >> situation.ending & 1)
		return BELIEF_VIABLE;
	unsigned uses = ++evidence->uses[situation.ending];
	bool is_early_recheck = uses == 4 || uses == 16 || uses == 64;
	if (is_early_recheck || uses % RECHECK_INTERVAL == 0)
		return BELIEF_NONE;
	enum belief belief = believe(evidence, situation);
	if (belief == BELIEF_DEAD && !situation.has_index &&
	    uses % RECHECK_INTERVAL_IF_UNPLACED == 0)
		return BELIEF_NONE;
	if (belief == BELIEF_NONE && !evidence->needs_all_junk &&
	    evidence->all.dead >= TESTS_WITH_ALL_JUNK)
		return BELIEF_LIKELY_DEAD;
	return belief;
}

void evidence_credit_long_junk(struct evidence *evidence)
{
	evidence->long_junk_credit = LONG_JUNK_CREDIT;
}

bool evidence_spend_long_junk(struct evidence *evidence)
{
	if (evidence->long_junk_credit > 0) {
		evidence->long_junk_credit--;
		return true;
	}
	/* A message that has also meant "viable" is the likelier to come from inside something. */
	unsigned dead = evidence->all.dead;
	return dead < 2 || (evidence->all.viable > 0 && (dead < TESTS_FOR_DEAD || dead % 64 == 0));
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

void evidence_record(struct evidence *evidence, struct situation situation, bool is_viable)
{
	count(&evidence->all, is_viable);
	count(&evidence->by_culprit[situation.culprit], is_viable);
	count(&evidence->by_ending[situation.ending], is_viable);
}

void evidence_refute_all(struct evidence *evidence)
{
	evidence->refuted_endings = (UINT64_C(1) << BYTE_CLASSES) - 1;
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

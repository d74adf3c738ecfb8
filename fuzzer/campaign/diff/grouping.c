#include "campaign/diff/grouping.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/clock.h"
#include "base/rng.h"
#include "base/shrinker.h"
#include "campaign/diff/candidates.h"

enum {
	LONG_NUMBER_DIGITS = 5,
	MAX_STRAY_TRIES = 4,
	MAX_BYTES_FOR_A_CORE = 32,
};

static bool is_high(uint8_t byte)
{
	return byte >= 0x80;
}

static bool is_blank(uint8_t byte)
{
	return is_space(byte) && byte != '\v' && byte != '\f';
}

static size_t run_end(struct bytes input, size_t start)
{
	bool (*const kinds[])(uint8_t) = { is_letter, is_digit, is_high };
	size_t end = start + 1;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		while (end < input.size && kinds[i](input.data[start]) && kinds[i](input.data[end]))
			end++;
	return end;
}

/* A word that minimising has left longer than a letter is a keyword. */
static uint64_t look_of_run(struct bytes run)
{
	uint8_t first = run.data[0];
	if (is_digit(first))
		return run.size >= LONG_NUMBER_DIGITS ? '9'
		       : run.size > 1 && first == '0' ? '0'
		                                      : '1';
	if (is_high(first) || is_space(first))
		return is_high(first) ? 0x80 : '\f';
	if (run.size == 1)
		return candidates_kind_of_byte(first);
	uint64_t word = 0;
	for (size_t i = 0; i < run.size; i++)
		word = mix_bits(word + to_lower(run.data[i]));
	return word;
}

static uint64_t look_of(struct bytes input)
{
	uint64_t look = 0;
	for (size_t start = 0, end; start < input.size; start = end) {
		end = run_end(input, start);
		if (!is_blank(input.data[start]))
			look = mix_bits(look + 1 + look_of_run(bytes_slice(input, start, end)));
	}
	return look;
}

bool disagreement_describe(struct side sides[SIDES], struct bytes input,
                           const struct reply replies[SIDES], struct disagreement *disagreement)
{
	size_t lenient = replies[1].kind == REPLY_ACCEPTS, strict = !lenient;
	*disagreement = (struct disagreement){
		.is_one = replies[lenient].kind == REPLY_ACCEPTS &&
		          replies[strict].kind == REPLY_REJECTS,
		.lenient = lenient,
		.message = replies[strict].message,
		.look = look_of(input),
		.is_observed = side_is_observed(&sides[strict]),
	};
	struct turns strict_turns;
	if (!disagreement->is_one)
		return true;
	if (!side_find_turns(&sides[lenient], input, 0, &disagreement->lenient_turns) ||
	    !side_find_turns(&sides[strict], input, 0, &strict_turns))
		return false;
	disagreement->strict_turn = turns_first(&strict_turns);
	return true;
}

bool disagreement_find(struct side sides[SIDES], struct bytes input,
                       struct disagreement *disagreement)
{
	struct reply replies[SIDES];
	return side_ask_aside(&sides[0], input, &replies[0]) &&
	       side_ask_aside(&sides[1], input, &replies[1]) &&
	       disagreement_describe(sides, input, replies, disagreement);
}

static bool both_accept_edited(struct side sides[SIDES], struct bytes input, size_t at,
                               const char *instead)
{
	struct buffer edited = { 0 };
	struct reply reply = { .kind = REPLY_ACCEPTS };
	buffer_append(&edited, bytes_slice(input, 0, at));
	buffer_append(&edited, bytes_of_string(instead));
	buffer_append(&edited, bytes_slice(input, at + 1, input.size));
	for (size_t i = 0; i < SIDES && reply.kind == REPLY_ACCEPTS; i++)
		if (!side_ask_aside(&sides[i], buffer_view(&edited), &reply))
			reply.kind = REPLY_NONE;
	buffer_finish(&edited);
	return reply.kind == REPLY_ACCEPTS;
}

/* One that stands where a letter could is in a string or a name, which other code checks. */
uint64_t disagreement_find_stray(struct side sides[SIDES], struct bytes input)
{
	for (size_t at = 0, tries = 0; at < input.size && tries < MAX_STRAY_TRIES; at++) {
		uint8_t byte = input.data[at];
		if (is_graphic(byte) || byte == ' ')
			continue;
		tries++;
		if (both_accept_edited(sides, input, at, ""))
			return 1 + 2 * (byte ? look_of_run(bytes_slice(input, at, at + 1)) : 0) +
			       both_accept_edited(sides, input, at, "a");
	}
	return 0;
}

struct disagreement_trial {
	struct side *sides;
	struct disagreement wanted;
	struct side *keeper; /* the side whose turn must stay */
	uint64_t turn;       /* 0 for none */
	bool is_blank;
	uint64_t deadline_us;
	bool was_misled; /* that turn has proved to be usual */
};

static enum shrink_answer try_candidate(void *context, struct bytes candidate)
{
	struct disagreement_trial *trial = context;
	struct side *lenient = &trial->sides[trial->wanted.lenient];
	struct side *strict = &trial->sides[!trial->wanted.lenient];
	struct reply reply;
	/* Every input holds the empty one, so a disagreement on that would hide all others. */
	if (!trial->is_blank && look_of(candidate) == 0)
		return SHRINK_LOSES;
	if (clock_now_us() >= trial->deadline_us || !side_ask_aside(lenient, candidate, &reply))
		return SHRINK_STOP;
	if (reply.kind != REPLY_ACCEPTS)
		return SHRINK_LOSES;
	if (!side_ask_aside(strict, candidate, &reply))
		return SHRINK_STOP;

	/* The input without its fault is the best witness of which turns are innocent. */
	if (reply.kind == REPLY_ACCEPTS) {
		if (!side_learn_turns(lenient, &candidate, 1) ||
		    !side_learn_turns(strict, &candidate, 1))
			return SHRINK_STOP;
		trial->was_misled = trial->turn && side_is_usual(trial->keeper, trial->turn);
		return trial->was_misled ? SHRINK_STOP : SHRINK_LOSES;
	}
	if (reply.kind != REPLY_REJECTS || reply.message != trial->wanted.message)
		return SHRINK_LOSES;
	struct turns found = { .count = 1 };
	if (trial->turn && !side_find_turns(trial->keeper, candidate, trial->turn, &found))
		return SHRINK_STOP;
	return found.count ? SHRINK_KEEPS : SHRINK_LOSES;
}

bool disagreement_minimise(struct side sides[SIDES], struct buffer *input, uint64_t deadline_us)
{
	for (;;) {
		struct disagreement_trial trial = { .sides = sides, .deadline_us = deadline_us };
		if (!disagreement_find(sides, buffer_view(input), &trial.wanted) ||
		    !trial.wanted.is_one)
			return false;
		const struct disagreement *wanted = &trial.wanted;
		trial.is_blank = wanted->look == 0;
		trial.keeper = &sides[wanted->strict_turn ? !wanted->lenient : wanted->lenient];
		trial.turn = wanted->strict_turn ? wanted->strict_turn
		                                 : turns_first(&wanted->lenient_turns);
		bool is_whole = shrink_minimally(input, try_candidate, &trial);
		if (!trial.was_misled)
			return is_whole;
	}
}

struct core_trial {
	struct side *sides;
	size_t lenient;
	uint8_t culprit; /* without one such byte, both targets accept */
	uint64_t deadline_us;
};

static enum shrink_answer try_core(void *context, struct bytes candidate)
{
	const struct core_trial *trial = context;
	if (look_of(candidate) == 0 || !memchr(candidate.data, trial->culprit, candidate.size))
		return SHRINK_LOSES;
	for (size_t i = 0; i < SIDES; i++) {
		struct reply reply;
		if (clock_now_us() >= trial->deadline_us ||
		    !side_ask_aside(&trial->sides[i], candidate, &reply))
			return SHRINK_STOP;
		if (reply.kind != (i == trial->lenient ? REPLY_ACCEPTS : REPLY_REJECTS))
			return SHRINK_LOSES;
	}
	for (size_t at = 0; at < candidate.size; at++)
		if (candidate.data[at] == trial->culprit &&
		    both_accept_edited(trial->sides, candidate, at, ""))
			return SHRINK_KEEPS;
	return SHRINK_LOSES;
}

/* A lenient target's own code for the case shows a cause of its own, unless the message agrees. */
static bool is_core_of(struct side sides[SIDES], struct bytes core,
                       const struct disagreement *whole)
{
	struct disagreement found;
	return disagreement_find(sides, core, &found) && found.is_one &&
	       (found.message == whole->message || whole->lenient_turns.count == 0) &&
	       disagreement_find_stray(sides, core) == whole->stray;
}

bool disagreement_find_core(struct side sides[SIDES], struct bytes input,
                            const struct disagreement *disagreement, uint64_t deadline_us,
                            struct buffer *core)
{
	bool has_tried[UINT8_MAX + 1] = { false };
	for (size_t at = 0; at < input.size && input.size <= MAX_BYTES_FOR_A_CORE; at++) {
		struct core_trial trial = { sides, disagreement->lenient, input.data[at],
			                    deadline_us };
		if (clock_now_us() >= deadline_us)
			return false;
		if (has_tried[trial.culprit] || !both_accept_edited(sides, input, at, ""))
			continue;
		has_tried[trial.culprit] = true;
		core->size = 0;
		buffer_append(core, input);
		if (shrink_minimally(core, try_core, &trial) && core->size < input.size &&
		    is_core_of(sides, buffer_view(core), disagreement))
			return true;
	}
	return false;
}

uint64_t disagreement_key(const struct disagreement *disagreement)
{
	uint64_t key = mix_bits(disagreement->message + disagreement->lenient + 1);
	key = mix_bits(key + turns_first(&disagreement->lenient_turns));
	return mix_bits(
		key + (disagreement->is_observed ? disagreement->strict_turn : disagreement->look));
}

bool disagreements_share_message(const struct disagreement *a, const struct disagreement *b)
{
	return a->is_one && b->is_one && a->lenient == b->lenient && a->message == b->message;
}

bool disagreement_explains(const struct disagreement *known, const struct disagreement *new)
{
	if (!known->is_one || known->lenient != new->lenient)
		return false;
	if ((known->message == new->message && known->look == new->look) ||
	    (new->stray &&new->stray == known->stray))
		return true;
	if (new->lenient_turns.count)
		return turns_hold(&known->lenient_turns, turns_first(&new->lenient_turns));
	return new->is_observed && known->lenient_turns.count == 0 &&
	       known->message == new->message && known->strict_turn == new->strict_turn;
}

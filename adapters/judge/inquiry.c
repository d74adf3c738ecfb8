#include "adapters/judge/inquiry.h"

/* One more run for each doubt that is still open. */
struct round {
	enum run_mode mode;
	/* False if this doubt sits the round out. */
	bool (*choose)(struct inquiry *inquiry, const struct doubt *doubt, struct bytes *addition);
	void (*weigh)(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
	              const struct observation *observation);
	struct bytes addition; /* unless choose sets another */
};

static bool hold_round(struct inquiry *inquiry, const struct round *round)
{
	struct run_list *batch = inquiry->batch;
	struct doubt *asked[RUN_MAX_BATCH];
	for (size_t next = 0; next < inquiry->count;) {
		size_t count = 0;
		for (run_list_clear(batch); next < inquiry->count && !run_list_is_full(batch);
		     next++) {
			struct doubt *doubt = &inquiry->doubts[next];
			struct bytes addition = round->addition;
			if (doubt->is_settled ||
			    (round->choose && !round->choose(inquiry, doubt, &addition)))
				continue;
			asked[count++] = doubt;
			run_list_add(batch, doubt->input, addition);
		}
		if (!run_list_run(batch, round->mode))
			return false;
		for (size_t i = 0; i < count; i++) {
			if (batch->observations[i].end == RUN_SKIPPED)
				asked[i]->is_settled = true;
			else
				round->weigh(inquiry, asked[i], batch->runs[i],
				             &batch->observations[i]);
		}
	}
	return true;
}

static void find_incorrect(struct doubt *doubt)
{
	doubt->verdict->kind = VERDICT_INCORRECT;
	doubt->verdict->index = doubt->index;
}

static void weigh_junk(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
                       const struct observation *observation)
{
	if (complaint_stands(&doubt->complaint, inquiry->reader, run, observation))
		return;
	doubt->is_settled = true;
	if (observation->end == RUN_EXITED)
		evidence_record(doubt->evidence, doubt->situation, true);
}

static bool choose_unless_likely_dead(struct inquiry *inquiry, const struct doubt *doubt,
                                      struct bytes *addition)
{
	(void)inquiry;
	(void)addition;
	return !doubt->is_likely_dead;
}

static void weigh_further_junk(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
                               const struct observation *observation)
{
	weigh_junk(inquiry, doubt, run, observation);
	doubt->evidence->needs_all_junk |= doubt->is_settled;
}

static bool choose_stub_junk(struct inquiry *inquiry, const struct doubt *doubt,
                             struct bytes *addition)
{
	(void)inquiry;
	*addition = junk_for_stub(doubt->input, doubt->index);
	return addition->size > 0;
}

static bool choose_long_junk(struct inquiry *inquiry, const struct doubt *doubt,
                             struct bytes *addition)
{
	if (!inquiry->adapter->long_junk || !evidence_spend_long_junk(doubt->evidence))
		return false;
	if (inquiry->filler.size == 0)
		junk_append_long(&inquiry->filler);
	*addition = buffer_view(&inquiry->filler);
	/* A position would show that the end was reached, so the spaces are not needed. */
	if (doubt->has_position)
		addition->size = JUNK_PAIRS_BYTES;
	return true;
}

static void weigh_long_junk(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
                            const struct observation *observation)
{
	/* Sheer size may take the target past its time limit. */
	if (observation->end != RUN_EXITED)
		return;
	/* So much junk draws warnings, which some targets print before any error. */
	struct bytes message = { doubt->complaint.message, doubt->complaint.message_size };
	if (message.size > 0 && reader_finds(inquiry->reader, observation, message))
		return;
	weigh_junk(inquiry, doubt, run, observation);
	if (doubt->is_settled)
		evidence_credit_long_junk(doubt->evidence);
}

bool inquiry_test_junk(struct inquiry *inquiry)
{
	const struct bytes_list *junk = &inquiry->adapter->junk;
	/* The last kind goes first, and alone where no other has ever mattered. */
	struct round round = { .weigh = weigh_junk };
	for (size_t i = junk->count; i-- > 0;) {
		round.addition = junk->items[i];
		if (!hold_round(inquiry, &round))
			return false;
		round.choose = choose_unless_likely_dead;
		round.weigh = weigh_further_junk;
	}
	static const struct round stub_junk = { .choose = choose_stub_junk, .weigh = weigh_junk };
	static const struct round long_junk = { .choose = choose_long_junk,
		                                .weigh = weigh_long_junk };
	if (!hold_round(inquiry, &stub_junk) || !hold_round(inquiry, &long_junk))
		return false;
	for (struct doubt *doubt = inquiry->doubts; doubt < inquiry->doubts + inquiry->count;
	     doubt++) {
		if (doubt->is_settled)
			continue;
		evidence_record(doubt->evidence, doubt->situation, false);
		find_incorrect(doubt);
	}
	return true;
}

static void weigh_padding(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
                          const struct observation *observation)
{
	if (observation->end == RUN_EXITED && observation->read_extent <= run.size &&
	    !reader_accepts(inquiry->reader, run, observation))
		find_incorrect(doubt);
}

bool inquiry_test_padding(struct inquiry *inquiry)
{
	while (inquiry->filler.size < inquiry->adapter->padding)
		buffer_append_byte(&inquiry->filler, ' ');
	return hold_round(inquiry, &(struct round){ .mode = RUN_TRICKLE,
	                                            .weigh = weigh_padding,
	                                            .addition = buffer_view(&inquiry->filler) });
}

static void weigh_acceptance(struct inquiry *inquiry, struct doubt *doubt, struct bytes run,
                             const struct observation *observation)
{
	if (reader_accepts(inquiry->reader, run, observation))
		doubt->verdict->kind = VERDICT_COMPLETE;
}

bool inquiry_confirm(struct inquiry *inquiry)
{
	return hold_round(inquiry, &(struct round){ .weigh = weigh_acceptance });
}

void inquiry_finish(struct inquiry *inquiry)
{
	buffer_finish(&inquiry->filler);
}

#include "campaign/diff/comparer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/escape.h"
#include "campaign/findings/examiner.h"
#include "campaign/findings/recipe.h"

enum {
	MAX_SUSPECTS = 1024,
	MAX_AGREED = 4096,
	MAX_KEYS = 100000,
	MAX_SHRINK_US = 3 * 1000 * 1000,
	MAX_RECIPE_US = 1000 * 1000,
	MAX_DRAIN_US = 3 * 1000 * 1000,
	/* A target whose answers vary must not pass for one that disagrees. */
	CONFIRMATIONS = 2,
	/* See deserves_entry. */
	SHORT_LIST = 12,
	LONG_LIST = 20,
	MAX_WITH_A_MESSAGE = 3,
};

static const char *const side_names[SIDES] = { "first", "second" };

void comparer_init(struct comparer *comparer, struct hub *hub, struct oracle *first,
                   struct oracle *second)
{
	*comparer = (struct comparer){ .hub = hub };
	side_init(&comparer->sides[0], first, strcmp(hub->status.stats.adapter, "inferred") == 0);
	side_init(&comparer->sides[1], second, true);
}

void comparer_finish(struct comparer *comparer)
{
	for (size_t i = 0; i < SIDES; i++)
		side_finish(&comparer->sides[i]);
	hash_map_finish(&comparer->shortest);
	hash_map_finish(&comparer->strays);
	bytes_list_finish(&comparer->suspects);
	bytes_list_finish(&comparer->agreed);
}

static struct examiner examiner_of(const struct comparer *comparer)
{
	return (struct examiner){ comparer->hub, comparer->sides[0].oracle };
}

static bool learn_agreed(struct comparer *comparer)
{
	struct bytes_list *agreed = &comparer->agreed;
	bool going = true;
	for (size_t i = 0; going && i < agreed->count; i++)
		going = budgeted_runner_count(comparer->sides[0].oracle->runner, 0) &&
		        side_learn_turns(&comparer->sides[0], &agreed->items[i], 1) &&
		        side_learn_turns(&comparer->sides[1], &agreed->items[i], 1);
	bytes_list_finish(agreed);
	return going;
}

/* A much shorter input may show what a long one with the same key hid. */
static bool note_difference(struct comparer *comparer, struct bytes input,
                            const struct reply replies[SIDES])
{
	struct disagreement disagreement;
	if (comparer->suspects.count >= MAX_SUSPECTS)
		return true;
	if (!disagreement_describe(comparer->sides, input, replies, &disagreement))
		return false;
	if (comparer->shortest.count >= MAX_KEYS) {
		hash_map_finish(&comparer->shortest);
		hash_map_finish(&comparer->strays);
	}
	uint64_t *shortest = hash_map_at(&comparer->shortest, disagreement_key(&disagreement));
	if (*shortest == 0 || input.size + 1 <= *shortest / 2) {
		*shortest = input.size + 1;
		bytes_list_add(&comparer->suspects, input);
	}
	return budgeted_runner_count(comparer->sides[0].oracle->runner, 0);
}

void comparer_try(struct comparer *comparer, size_t source, struct candidates *candidates,
                  struct bytes_list *kept)
{
	struct side *other = &comparer->sides[!source];
	struct bytes_list inputs = { 0 };
	struct reply answers[RUN_MAX_BATCH], replies[SIDES];
	const struct limits *limits = &comparer->hub->budget.limits;
	size_t most =
		limits->execs ? RUN_MAX_BATCH : budgeted_runner_chunk_size(other->oracle->runner);
	enum candidate_kind kind = candidates_take(candidates, most, &inputs);
	enum reply_kind own = kind == CANDIDATE_NEW_REJECTED ? REPLY_REJECTS : REPLY_ACCEPTS;
	bool going = side_ask(other, inputs.items, inputs.count, answers);
	for (size_t i = 0; going && i < inputs.count; i++) {
		struct bytes input = inputs.items[i];
		if (answers[i].kind == REPLY_ACCEPTS && own == REPLY_ACCEPTS) {
			if (kind != CANDIDATE_ANY_VALID && comparer->agreed.count < MAX_AGREED)
				bytes_list_add(&comparer->agreed, input);
			if (kind == CANDIDATE_KEPT)
				bytes_list_add(kept, input);
		} else if (answers[i].kind != REPLY_NONE && answers[i].kind != own) {
			replies[!source] = answers[i];
			going = side_ask_aside(&comparer->sides[source], input, &replies[source]) &&
			        (replies[source].kind != own ||
			         note_difference(comparer, input, replies));
		}
	}
	bytes_list_finish(&inputs);
}

/* Appends the strict target's message. */
static bool confirm(struct comparer *comparer, struct bytes input, size_t lenient,
                    struct buffer *message)
{
	for (int round = 0; round < CONFIRMATIONS; round++)
		for (size_t i = 0; i < SIDES; i++) {
			struct reply reply;
			if (!side_ask_fresh(&comparer->sides[i], input, &reply,
			                    round == 0 ? message : NULL) ||
			    reply.kind != (i == lenient ? REPLY_ACCEPTS : REPLY_REJECTS))
				return false;
		}
	return true;
}

static void append_details(struct comparer *comparer, struct bytes input, struct buffer *details)
{
	const struct examiner examiner = examiner_of(comparer);
	struct buffer outputs = { 0 }, output = { 0 };
	for (size_t i = 0; i < SIDES; i++) {
		struct oracle *oracle = comparer->sides[i].oracle;
		struct outcome outcome;
		if (!reproduce(oracle, input, NULL, &outcome, &output))
			break;
		char *command = recipe_write(oracle, input, &outcome,
		                             examiner_deadline_us(&examiner, MAX_RECIPE_US));
		buffer_append_format(details, "%-9s : %s\n", side_names[i], command);
		buffer_append_format(&outputs, "\n== the %s target: status %d ==\n%s",
		                     side_names[i], outcome.code, buffer_string(&output));
		free(command);
	}
	buffer_append(details, buffer_view(&outputs));
	buffer_finish(&outputs);
	buffer_finish(&output);
}

static bool describe_least(struct comparer *comparer, struct bytes input,
                           struct disagreement *disagreement)
{
	if (!disagreement_find(comparer->sides, input, disagreement))
		return false;
	uint64_t *stray = hash_map_at(&comparer->strays, bytes_hash(input, 0));
	if (*stray == 0 && disagreement->is_one)
		*stray = 1 + disagreement_find_stray(comparer->sides, input);
	disagreement->stray = *stray ? *stray - 1 : 0;
	return true;
}

/* How a new disagreement stands to the first `compared` saved ones. */
struct kinship {
	size_t compared;
	size_t with_its_message;
};

/* The saved ones are run again each time, since more turns are usual now than when they came. */
static bool is_new(struct comparer *comparer, const struct disagreement *new,
                   struct kinship *kinship)
{
	const struct bytes_list *saved = &comparer->hub->store.differences.all;
	for (;; kinship->compared++) {
		hub_lock(comparer->hub);
		size_t count = saved->count;
		struct bytes input = kinship->compared < count ? saved->items[kinship->compared]
		                                               : (struct bytes){ 0 };
		hub_unlock(comparer->hub);
		struct disagreement known;
		if (count >= DIFFERENCES_MAX || kinship->compared == count)
			return count < DIFFERENCES_MAX;
		if (!describe_least(comparer, input, &known) || disagreement_explains(&known, new))
			return false;
		kinship->with_its_message += disagreements_share_message(&known, new);
	}
}

/* Code tells more cases apart than a person would. So the longer the list, the fewer entries may
 * share a message. Of an input that is not minimised, only the message can be trusted. */
static bool deserves_entry(const struct hub *hub, const struct kinship *kinship, bool is_least)
{
	size_t entries = hub->store.differences.names.count;
	return kinship->with_its_message == 0 ||
	       (is_least &&
	        (entries < SHORT_LIST ||
	         (entries < LONG_LIST && kinship->with_its_message < MAX_WITH_A_MESSAGE)));
}

/* Needs the hub's lock. */
static void save(struct comparer *comparer, struct bytes input, size_t lenient, const char *cause,
                 bool is_entry)
{
	struct hub *hub = comparer->hub;
	struct differences *differences = &hub->store.differences;
	struct buffer fields = { 0 }, shown = { 0 }, details = { 0 };
	struct error err;
	buffer_append_format(&fields, "accepted_by:%zu,", lenient + 1);
	hub_append_name_fields(hub, &fields);
	escape_for_display(&shown, input, 60);
	if (is_entry)
		append_details(comparer, input, &details);
	if (!(is_entry ? differences_add(differences, input, buffer_string(&fields), cause,
	                                 buffer_string(&details), &err)
	               : differences_add_similar(differences, input, buffer_string(&fields), &err)))
		hub_fail(hub, &err);
	else if (is_entry)
		hub_notice(hub, "difference: `%s`  %s", buffer_string(&shown), cause);
	buffer_finish(&fields);
	buffer_finish(&shown);
	buffer_finish(&details);
}

enum input_form {
	FORM_LEAST,
	FORM_UNFINISHED, /* the time for minimising it ran out */
	FORM_VARIANT,    /* a smaller input has the same fault */
};

static void save_if_new(struct comparer *comparer, struct bytes input, enum input_form form)
{
	struct disagreement new;
	struct kinship kinship = { 0 };
	if (!describe_least(comparer, input, &new) || !new.is_one ||
	    !is_new(comparer, &new, &kinship))
		return;
	struct buffer cause = { 0 };
	buffer_append_format(&cause, "only the %s accepts; the %s gives ", side_names[new.lenient],
	                     side_names[!new.lenient]);
	if (confirm(comparer, input, new.lenient, &cause)) {
		/* Another worker may have saved it meanwhile. */
		hub_lock(comparer->hub);
		if (is_new(comparer, &new, &kinship))
			save(comparer, input, new.lenient, buffer_string(&cause),
			     form != FORM_VARIANT &&
			             deserves_entry(comparer->hub, &kinship, form == FORM_LEAST));
		hub_unlock(comparer->hub);
	}
	buffer_finish(&cause);
}

/* The input is saved after its core, in case the two have different causes after all. */
static void save_with_core(struct comparer *comparer, struct bytes input, uint64_t deadline_us)
{
	struct disagreement new;
	struct buffer core = { 0 };
	if (!describe_least(comparer, input, &new) || !new.is_one ||
	    !is_new(comparer, &new, &(struct kinship){ 0 }))
		return;
	bool has_core = disagreement_find_core(comparer->sides, input, &new, deadline_us, &core);
	if (has_core)
		save_with_core(comparer, buffer_view(&core), deadline_us);
	save_if_new(comparer, input, has_core ? FORM_VARIANT : FORM_LEAST);
	buffer_finish(&core);
}

void comparer_examine(struct comparer *comparer)
{
	const struct examiner examiner = examiner_of(comparer);
	struct bytes suspect = take_shortest(&comparer->suspects);
	struct buffer input = { 0 };
	buffer_append(&input, suspect);
	free((void *)suspect.data);
	learn_agreed(comparer);
	uint64_t deadline_us = examiner_deadline_us(&examiner, MAX_SHRINK_US);
	if (disagreement_minimise(comparer->sides, &input, deadline_us))
		save_with_core(comparer, buffer_view(&input), deadline_us);
	else
		save_if_new(comparer, buffer_view(&input), FORM_UNFINISHED);
	buffer_finish(&input);
}

void comparer_drain(struct comparer *comparer)
{
	const struct examiner examiner = examiner_of(comparer);
	uint64_t deadline_us = examiner_deadline_us(&examiner, MAX_DRAIN_US);
	while (comparer->suspects.count && clock_now_us() < deadline_us &&
	       (comparer->hub->budget.reason == STOP_TIME ||
	        comparer->hub->budget.reason == STOP_EXECS ||
	        comparer->hub->budget.reason == STOP_EXHAUSTED))
		comparer_examine(comparer);
}

/* learn.c: `bfuzz learn`. The search and the learner take turns, and each turn is longer. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "campaign/store/store.h"
#include "cli/command.h"
#include "grammar/cfg/write.h"
#include "grammar/learn/learner.h"
#include "lexicon/words.h"

#define GRAMMAR_NAME "grammar.json"
#define FIRST_SEARCH_EXECS 300000
#define SEARCH_SHARE 0.16   /* of the limit, if that comes sooner */
#define LEARNING_SHARE 0.30 /* between two grammars */
#define MAX_REPAIRS 12      /* rounds, before a grammar is written */
/* The reserve is so many runs, within these shares of the limit. */
#define RESERVED_EXECS 100000
#define LEAST_RESERVE 0.1
#define MOST_RESERVE 0.5
#define QUIET_TURNS 2 /* with no limit, it ends after so many that teach nothing */

struct session {
	struct campaign *campaign;
	struct budget *budget;
	struct learner *learner;
	struct learned best;
	uint64_t changes_written;
	bool exhausted;
};

/* The share of the nearer limit that is used up; 0 if there is none. */
static double share_used(const struct budget *budget)
{
	struct limits limits = budget->limits;
	double seconds = (double)(clock_now_us() - budget->start_us) / US_PER_SECOND;
	double of_time = limits.seconds ? seconds / (double)limits.seconds : 0;
	double of_execs = limits.execs ? (double)budget->execs / (double)limits.execs : 0;
	return of_time > of_execs ? of_time : of_execs;
}

/* The share of the limit that is kept for the last grammar: half to repair it, and half to write
 * and test it. */
static double reserve(const struct budget *budget)
{
	double share = RESERVED_EXECS * share_used(budget) / (double)(budget->execs + 1);
	return fmin(fmax(share, LEAST_RESERVE), MOST_RESERVE);
}

static bool is_before(const struct session *session, double share)
{
	return session->budget->reason == STOP_NOT_YET && share_used(session->budget) < share;
}

static bool may_go_on(const struct session *session, double until)
{
	return is_before(session, fmin(until, 1 - reserve(session->budget)));
}

static bool search(struct session *session, unsigned turn, struct error *err)
{
	uint64_t scale = UINT64_C(1) << size_min(turn, 20);
	uint64_t execs = session->budget->execs + FIRST_SEARCH_EXECS * scale;
	double until = share_used(session->budget) + SEARCH_SHARE;
	while (may_go_on(session, until) && session->budget->execs < execs &&
	       campaign_step(session->campaign))
		;
	/* A search that has nothing left to try ends the campaign, but the learner has. */
	session->exhausted = session->budget->reason == STOP_EXHAUSTED;
	if (session->exhausted)
		session->budget->reason = STOP_NOT_YET;
	struct bytes_list inputs = { 0 }, tokens = { 0 };
	bool ok = campaign_copy_results(session->campaign, &inputs, &tokens, err);
	learner_offer(session->learner, &inputs, &tokens);
	bytes_list_finish(&inputs);
	bytes_list_finish(&tokens);
	return ok;
}

static void describe(const struct learned *learned, struct buffer *text)
{
	size_t rules;
	free(grammar_reachable(&learned->brief, &rules));
	buffer_append_format(text, "%zu rules; ", rules);
	if (learned->precision.tried)
		buffer_append_format(text, "the target accepts %zu of %zu fresh samples",
		                     learned->precision.passed, learned->precision.tried);
	else
		buffer_append_format(text, "its samples were not tested");
	buffer_append_format(text, "; it parses %zu of %zu queued inputs", learned->coverage.passed,
	                     learned->coverage.tried);
}

static void print_bnf(const struct learned *learned, struct buffer *text)
{
	buffer_append_format(text, "# Learned by bfuzz: ");
	describe(learned, text);
	buffer_append_format(text, ".\n");
	buffer_append(text, buffer_view(&learned->notes));
	grammar_print_bnf(&learned->brief, text);
}

static const char *folder_of(const struct session *session)
{
	return campaign_store(session->campaign)->instance.folder.text;
}

static bool put(const struct session *session, const char *name, struct buffer *text,
                struct error *err)
{
	bool ok = campaign_save_file(session->campaign, name, buffer_view(text), err);
	buffer_finish(text);
	return ok;
}

static bool write_grammars(struct session *session, struct error *err)
{
	const struct adapter *adapter = campaign_oracle(session->campaign)->adapter;
	struct buffer json = { 0 }, nautilus = { 0 }, bnf = { 0 }, line = { 0 };
	grammar_enclose(&session->best.full, adapter_prefix(adapter), adapter_suffix(adapter));
	grammar_enclose(&session->best.brief, adapter_prefix(adapter), adapter_suffix(adapter));
	grammar_print_json(&session->best.full, &json);
	grammar_print_nautilus(&session->best.full, &nautilus);
	print_bnf(&session->best, &bnf);
	buffer_append_format(&line, "grammar: ");
	describe(&session->best, &line);
	campaign_notice(session->campaign, buffer_string(&line));
	buffer_finish(&line);
	bool ok = put(session, GRAMMAR_NAME, &json, err);
	ok &= put(session, "grammar.bnf", &bnf, err);
	ok &= put(session, "grammar.nautilus.py", &nautilus, err);
	return ok;
}

static void repair(struct session *session)
{
	for (size_t i = 0; i < MAX_REPAIRS && is_before(session, 1 - reserve(session->budget) / 2);
	     i++)
		if (!learner_repair(session->learner))
			return;
}

static bool learn_in_turns(struct session *session, struct error *err)
{
	struct limits limits = session->budget->limits;
	unsigned searches = 0, quiet = 0;
	bool idle = true;
	do {
		if (idle && !search(session, searches++, err))
			return false;
		double until = share_used(session->budget) + LEARNING_SHARE;
		for (idle = false; !idle && may_go_on(session, until);)
			idle = !learner_step(session->learner);
		if (learner_changes(session->learner) == session->changes_written &&
		    session->best.full.rule_count > 0) {
			quiet += idle;
			continue;
		}
		quiet = 0;
		if (!idle)
			repair(session);
		if (learner_conclude(session->learner, &session->best) &&
		    !write_grammars(session, err))
			return false;
		session->changes_written = learner_changes(session->learner);
	} while (may_go_on(session, 1) && !(idle && session->exhausted) &&
	         (quiet < QUIET_TURNS || limits.seconds || limits.execs));
	return true;
}

static enum exit_status conclude(const struct session *session, struct error *err)
{
	const struct learned *best = &session->best;
	if (!campaign_check_fruitful(session->campaign, err))
		return EXIT_NOTHING_FOUND;
	if (best->full.rule_count == 0) {
		error_set(err, 0, "no grammar was learned; give it longer, or samples with -i");
		return EXIT_NOTHING_FOUND;
	}
	struct buffer text = { 0 };
	buffer_append_format(&text, "Grammar: ");
	describe(best, &text);
	buffer_append_format(&text, ".\n");
	if (best->precision.passed * 50 < best->precision.tried * 49)
		buffer_append_format(&text,
		                     "It is off by %.1f%% of its samples: the language may not be "
		                     "context-free, or may need longer.\n",
		                     100 - 100.0 * (double)best->precision.passed /
		                                     (double)best->precision.tried);
	buffer_append_format(&text, "  Read it:   %s\n  Sample it: bfuzz generate %s\n",
	                     path_join(folder_of(session), "grammar.bnf").text,
	                     path_join(folder_of(session), GRAMMAR_NAME).text);
	bool ok = command_print(buffer_view(&text), err);
	buffer_finish(&text);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

static enum exit_status learn(const struct settings *settings, struct error *err)
{
	/* The learner needs examples of each construct, and many of those add no block. */
	struct campaign_options options = settings->campaign;
	options.black_box = true;
	struct session session = { .campaign = campaign_create(&options, err) };
	if (!session.campaign)
		return EXIT_ERROR;
	session.budget = campaign_oracle(session.campaign)->budget;
	struct words words = { 0 };
	words_collect(executor_target_files(campaign_oracle(session.campaign)->executor), &words);
	session.learner = learner_create(campaign_validator(session.campaign),
	                                 settings->campaign.search.seed, &words.ranked);
	struct error later;
	bool ok = learn_in_turns(&session, err);
	ok &= campaign_end(session.campaign, ok ? err : &later);
	enum exit_status status = ok ? conclude(&session, err) : EXIT_ERROR;
	learned_finish(&session.best);
	learner_destroy(session.learner);
	words_finish(&words);
	campaign_destroy(session.campaign);
	return status;
}

const struct command learn_command = {
	.name = "learn",
	.usage = "-o DIR [options] -- TARGET [ARGUMENTS]",
	.summary = "Run a campaign, and learn a grammar of the target's language",
	.description =
		"Runs or resumes a campaign, and keeps the best grammar so far in its folder: "
		"grammar.json for AFL++'s Grammar-Mutator and bfuzz generate, grammar.nautilus.py "
		"for Nautilus, and grammar.bnf to read. With no limit, it ends when further search "
		"teaches it nothing.",
	.option_groups = OPTIONS_TO_RUN_A_CAMPAIGN,
	.run = learn,
};

/* oracle.h: a target opened for questions: its executor, runner, adapter and judge. */
#pragma once
#include "adapters/infer/infer.h"
#include "adapters/judge/judge.h"
#include "lexicon/words.h"
#include "target/budgeted_runner.h"

#define ORACLE_DEFAULT_TIMEOUT_MS 1000

/* Which inputs also run under the guarding allocator. */
enum guard_use {
	GUARD_USE_SOME,
	GUARD_USE_ALL,
	GUARD_USE_NONE,
};

struct oracle_options {
	/* Its timeout_ms is the full limit. The budget supplies `interrupted`. */
	struct executor_options executor;
	bool scale_timeout; /* see budgeted_runner_options */
	bool may_ignore_input;
	bool runs_whole;          /* a search may not cut runs short */
	enum guard_use guard_use; /* for those that set `guards` */
};

/* The members are for reading and calling; the oracle owns them. It must not be moved. */
struct oracle {
	struct oracle_options options;
	struct budget *budget;
	struct executor *executor;
	struct detector detector;
	struct budgeted_runner *runner;
	struct adapter *adapter; /* NULL, like judge, until one is loaded or inferred */
	struct judge *judge;
	bool is_inferred;   /* the adapter */
	struct words words; /* see oracle_words */
};

/* Starts the program; see executor_create for when. As in AFL++, the budget's clock then starts
 * anew, so a slow start costs none of the time. Unless the options allow it, refuses a program that
 * never reads its input. Call oracle_finish whether or not this succeeds. */
bool oracle_init(struct oracle *oracle, const struct oracle_options *options, struct budget *budget,
                 struct run_listener listener, struct error *err);

/* Accepts all zeros. */
void oracle_finish(struct oracle *oracle);

/* False, with what it said and what to try, if the program is known never to read its input. */
bool oracle_check_reads(const struct oracle *oracle, struct error *err);

/* Takes over the adapter. */
void oracle_set_adapter(struct oracle *oracle, struct adapter *adapter);

/* As adapter_load. */
bool oracle_load_adapter(struct oracle *oracle, const char *name_or_path, struct error *err);

/* As adapter_print, with what has been learned of waiting. */
void oracle_print_adapter(const struct oracle *oracle, struct buffer *text);

/* Guesses at tokens from the target's files, collected on first use. */
const struct words *oracle_words(struct oracle *oracle);

/* As adapter_infer. Its runs count, but the limit on runs does not cut it short. */
bool oracle_infer_adapter(struct oracle *oracle, const struct bytes_list *samples, bool has_prefix,
                          struct inference_report *report, struct error *err);

/* Replaces whole with the bytes that the target gets: the adapter's prefix, input, its suffix. */
struct bytes oracle_wrap(const struct oracle *oracle, struct bytes input, struct buffer *whole);

/* The reverse. Leaves alone an end that lacks the adapter's text. */
struct bytes oracle_unwrap(const struct oracle *oracle, struct bytes whole);

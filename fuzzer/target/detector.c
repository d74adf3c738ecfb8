#include "target/detector.h"

#include "base/alloc.h"
#include "base/rng.h"
#include "target/cause.h"
#include "target/panic.h"

#define TEXT(literal)                                           \
	{                                                       \
		(const uint8_t *)(literal), sizeof(literal) - 1 \
	}

enum {
	/* One junk input may have met a real bug. A kind that the runtime raises for a defect, or
	 * that aborts, must be the answer to most of them. */
	DRAWS_TO_BE_ORDINARY = 2,
	TEXTS_TO_EXCUSE_A_DEFECT = 6,
	TEXTS_TO_BE_THE_RULE = 3,
	MAX_OVERHEARD = 4096,
	MAX_SEEN_RESPONSES = 1 << 16,
	SHELL_SIGNAL_BASE = 128,
};

/* Wrong in nearly every language. */
static const struct bytes junk_texts[] = {
	TEXT(""),     TEXT(")"),      TEXT("}]"), TEXT("@#$"),   TEXT("\"ab"),
	TEXT("zq ("), TEXT("?: !\n"), TEXT("<"),  TEXT("1 2 ,"), TEXT("= ="),
};
static const struct bytes junk_bytes[] = {
	TEXT("\xff\xfe"),
	TEXT("a\x80\0\xc3("),
	TEXT("\0"),
	TEXT("\xf8\xff\0\1 zq"),
};
static const struct bytes unknown_name = TEXT("zq");

void detector_finish(struct detector *detector)
{
	bytes_list_finish(&detector->overheard);
	bytes_list_finish(&detector->copies);
	hash_map_finish(&detector->ordinary);
	hash_map_finish(&detector->seen);
}

/* *found is false if the run gave no panic. */
static bool probe(struct detector *detector, struct bytes input, struct panic *panic, bool *found,
                  struct error *err)
{
	struct observation seen;
	if (!executor_run_fresh(detector->executor, input, detector->timeout_ms, &seen, NULL, err))
		return false;
	*found = panic_find(&seen, input, panic);
	return true;
}

static bool calibrate(struct detector *detector, struct error *err)
{
	struct hash_map texts = { 0 }, draws = { 0 };
	struct panic panic;
	bool ok = true, found = false;
	for (size_t i = 0; ok && i < COUNT_OF(junk_texts) + COUNT_OF(junk_bytes); i++) {
		bool is_text = i < COUNT_OF(junk_texts);
		ok = probe(detector, is_text ? junk_texts[i] : junk_bytes[i - COUNT_OF(junk_texts)],
		           &panic, &found, err);
		if (!ok || !found)
			continue;
		uint64_t kind = panic_kind(&panic);
		uint64_t text_count = *hash_map_at(&texts, kind) += is_text;
		if (++*hash_map_at(&draws, kind) < DRAWS_TO_BE_ORDINARY ||
		    (panic.is_defect && text_count < TEXTS_TO_EXCUSE_A_DEFECT))
			continue;
		*hash_map_at(&detector->ordinary, kind) = text_count;
		detector->rejects_by_panic |= text_count >= TEXTS_TO_BE_THE_RULE;
	}
	hash_map_finish(&texts);
	hash_map_finish(&draws);
	ok = ok && probe(detector, unknown_name, &panic, &found, err);
	detector->runs_its_input =
		ok && found && panic.is_unknown_name && detector->rejects_by_panic;
	detector->is_calibrated = ok;
	return ok;
}

static struct bytes keep_copy(struct detector *detector, struct bytes text)
{
	bytes_list_add(&detector->copies, text);
	return detector->copies.items[detector->copies.count - 1];
}

/* The observation may be that of a fresh run, which the probes would write over. */
static bool calibrate_beside(struct detector *detector, struct observation *observation,
                             struct error *err)
{
	observation->out = keep_copy(detector, observation->out);
	observation->err = keep_copy(detector, observation->err);
	if (observation->site) {
		detector->site_copy = *observation->site;
		observation->site = &detector->site_copy;
	}
	return calibrate(detector, err);
}

static bool is_rejection(const struct detector *detector, const struct panic *panic,
                         bool has_aborted, const char **oddity)
{
	const uint64_t *texts = hash_map_find(&detector->ordinary, panic_kind(panic));
	if (has_aborted)
		return texts && *texts >= TEXTS_TO_EXCUSE_A_DEFECT;
	if (detector->runs_its_input || (texts && *texts >= TEXTS_TO_BE_THE_RULE))
		return true;
	if (texts)
		*oddity = "junk draws this too";
	else if (detector->rejects_by_panic && !panic->is_defect)
		*oddity = "the target rejects junk in much the same way";
	return *oddity != NULL;
}

/* Cheap, for every run: messages of one length that start and end alike count as one. */
static bool is_new_response(struct detector *detector, const struct observation *observation)
{
	struct bytes text = observation->err;
	uint64_t start = 0, end = 0;
	if (text.size >= sizeof start) {
		memcpy(&start, text.data, sizeof start);
		memcpy(&end, text.data + text.size - sizeof end, sizeof end);
	}
	if (detector->seen.count >= MAX_SEEN_RESPONSES)
		hash_map_finish(&detector->seen);
	uint64_t sketch =
		(text.size << 8 | (uint64_t)observation->code) + mix_bits(start) + 3 * end;
	return hash_map_add(&detector->seen, mix_bits(sketch));
}

static const char *find_oddity(struct detector *detector, struct bytes input,
                               const struct observation *observation)
{
	int signal = observation->code - SHELL_SIGNAL_BASE;
	if (observation->carried_on)
		return "the target handled a fault, and went on";
	if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
	    signal == SIGFPE)
		return "a shell gives this status for a crash";
	if (observation->err.size && is_new_response(detector, observation) &&
	    cause_find_alarm(observation->err, input).size)
		return "the message reads like a report of a bug";
	return NULL;
}

bool detector_judge(struct detector *detector, struct bytes input, struct observation *observation,
                    const char **oddity, struct error *err)
{
	*oddity = NULL;
	bool has_exited = observation->end == RUN_EXITED;
	bool is_crash = has_exited && detector->judge &&
	                judge_finds_crash(detector->judge, input, observation);
	struct panic panic;
	if (!is_crash && !detector->signals_only && panic_find(observation, input, &panic)) {
		if (!detector->is_calibrated && !(calibrate_beside(detector, observation, err) &&
		                                  panic_find(observation, input, &panic)))
			return false;
		is_crash = !is_rejection(detector, &panic, !has_exited, oddity);
		if (!is_crash && !has_exited)
			*observation =
				(struct observation){ .end = RUN_EXITED,
				                      .code = SHELL_SIGNAL_BASE + observation->code,
				                      .out = observation->out,
				                      .err = observation->err,
				                      .read_extent = observation->read_extent };
	} else if (has_exited && !is_crash && !detector->signals_only) {
		*oddity = find_oddity(detector, input, observation);
	}
	if (is_crash && has_exited) {
		observation->end = RUN_SIGNALED;
		observation->is_reported = true;
	}
	return true;
}

void detector_overhear(void *context, struct bytes input, const struct observation *observation)
{
	struct detector *detector = context;
	struct panic panic;
	const char *oddity = NULL;
	bool has_exited = observation->end == RUN_EXITED;
	bool is_suspect = observation->end == RUN_SIGNALED;
	if (!detector->signals_only && panic_find(observation, input, &panic))
		is_suspect = !is_rejection(detector, &panic, !has_exited, &oddity);
	is_suspect |= has_exited && detector->judge &&
	              judge_finds_crash(detector->judge, input, observation);
	if (is_suspect && detector->overheard.count < MAX_OVERHEARD)
		bytes_list_add(&detector->overheard, input);
}

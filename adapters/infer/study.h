/* study.h: what the steps of an inference share. Each step writes its part of a rule file, and
 * reads responses through the parts written so far, as a campaign will. */
#pragma once
#include "adapters/infer/notebook.h"
#include "adapters/judge/reader.h"
#include "adapters/rules/adapter.h"

#define MAX_PROBES 72
#define MAX_STARTERS 3
#define PAPER_INCOMPLETE_STATUS 255

enum probe_kind {
	PROBE_GARBAGE, /* wrong from early on in nearly any language */
	PROBE_OPEN,    /* unfinished in many languages, and whole in few */
	PROBE_BLANK,
	PROBE_WHOLE,  /* valid in some languages */
	PROBE_SAMPLE, /* the user's */
	PROBE_KINDS,
};

struct probe {
	enum probe_kind kind;
	const struct note *note;
};

/* The parts of the rule file, in order. */
enum part {
	PART_PREFIX,
	PART_NOISE,
	PART_MESSAGE,
	PART_TEST,
	PART_CONVENTION,
	PART_ACCEPTANCE,
	PART_POSITION,
	PART_COUNT,
};

struct study {
	struct notebook notebook;
	struct bytes opener;             /* every probe but a sample starts with it; borrowed */
	struct probe probes[MAX_PROBES]; /* those that exited */
	size_t probe_count;
	struct bytes_list openings; /* starters, with spaces around them */

	struct buffer parts[PART_COUNT];
	/* Made from the parts by study_redraft. */
	struct adapter *adapter;
	struct reader *reader;

	bool has_messages;
	bool has_words;          /* in them, and not only numbers */
	bool follows_convention; /* status 255 is incomplete, and any other failure incorrect */

	/* For the report. */
	struct buffer says_yes;
	const char *position_name;       /* NULL if no index was found */
	const char *test_name;           /* NULL if nothing tells incomplete from incorrect */
	const struct note *late_failure; /* a probe that was parsed and then failed; or NULL */
	bool is_acceptance_a_guess;
};

/* Runs the probes, among them some that begin with each of the starters. */
void study_start(struct study *study, const struct bytes_list *samples,
                 const struct bytes_list *starters);

/* Adds up to MAX_STARTERS of the words, which the target treats unlike others at an input's start.
 */
void find_starters(struct study *study, const struct bytes_list *words,
                   struct bytes_list *starters);

/* Writes text, if it finds any, after which a target that accepts every probe rejects garbage. */
void find_opener(struct study *study, const struct bytes_list *words, struct buffer *opener);

/* Call it after changing a part. False, with the draft as it was, if the parts do not parse. */
bool study_redraft(struct study *study);

bool study_accepts(struct study *study, const struct note *note);

/* Whether the run exited and the draft takes that for a no. */
bool study_rejects(struct study *study, const struct note *note);

/* Replaces the contents of masked with a stream of the response, less path and noise. */
struct bytes study_masked(const struct study *study, const struct note *note, enum source stream,
                          struct buffer *masked);

void study_finish(struct study *study);

static inline const char *stream_name(enum source stream)
{
	return stream == SOURCE_STDOUT ? "stdout" : "stderr";
}

/* The heading of a rule for responses that no earlier part has claimed. */
static inline const char *study_last_heading(const struct study *study)
{
	return study->follows_convention ? "[incorrect]" : "[rejected]";
}

/* Appends a pattern for this text, in which any number may stand for each of its numbers. */
void append_text_pattern(struct buffer *pattern, struct bytes text);

/* Appends a pattern for the words that start a line in the stream of nearly all these notes.
 * False if there are none. */
bool append_common_start(struct buffer *pattern, const struct study *study,
                         const struct note *const *notes, size_t count, enum source stream);

/* Matches everyday words of complaint, and of giving a position. */
extern const char complaint_words[];

bool is_complaint(struct bytes text);

/* The steps, in order. Each leaves the draft up to date. */
void infer_noise(struct study *study);
void infer_acceptance(struct study *study);
void infer_message(struct study *study);
void infer_convention(struct study *study);
void infer_position(struct study *study);
void infer_test(struct study *study);
void infer_late_failure(struct study *study);

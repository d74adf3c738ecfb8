/* acceptance.c: find how the target says yes. Garbage shows how it says no; whatever differs from
 * that is a candidate, and in doubt the answer is no. */
#include "adapters/infer/study.h"
#include "adapters/rules/message.h"
#include "adapters/rules/text.h"
#include "base/ascii.h"

#define MAX_VERDICT_LINE_BYTES 80

static const char praise_words[] =
	"(?i:\\b(?:ok|valid|accepted|success\\w*|true|(?:no|0) (?:\\w+ )?errors?)\\b"
	"(?!\"?[:=] ?(?:false|no)\\b))";
static const char not_a_warning[] = "(?i)^(?!.*warn|\\s)\\S";

/* How many probes of each kind something holds for. */
struct census {
	size_t of[PROBE_KINDS];
	size_t total;
};

static void count(struct census *census, enum probe_kind kind)
{
	census->of[kind]++;
	census->total++;
}

static struct census count_all(const struct study *study)
{
	struct census census = { 0 };
	for (size_t i = 0; i < study->probe_count; i++)
		count(&census, study->probes[i].kind);
	return census;
}

/* Counts the probes with this status whose stream matches the pattern. */
static struct census count_matching(const struct study *study, int status, enum source stream,
                                    const char *source)
{
	struct census census = { 0 };
	struct error unused;
	struct pattern *pattern = pattern_create(bytes_of_string(source), &unused);
	struct buffer masked = { 0 };
	for (size_t i = 0; pattern && i < study->probe_count; i++) {
		const struct note *note = study->probes[i].note;
		if (note->response.code == status &&
		    pattern_find(pattern, study_masked(study, note, stream, &masked), 0))
			count(&census, study->probes[i].kind);
	}
	buffer_finish(&masked);
	pattern_destroy(pattern);
	return census;
}

static struct census count_status(const struct study *study, int status)
{
	return count_matching(study, status, SOURCE_STDERR, "");
}

static bool has_failure_status(const struct study *study)
{
	return count_status(study, 0).total < study->probe_count;
}

static int commonest_status(const struct study *study, enum probe_kind kind)
{
	size_t counts[STATUS_COUNT] = { 0 };
	int best = 0;
	for (size_t i = 0; i < study->probe_count; i++) {
		int status = study->probes[i].note->response.code & (STATUS_COUNT - 1);
		if (study->probes[i].kind == kind && ++counts[status] > counts[best])
			best = status;
	}
	return best;
}

static bool comes_with_complaints(const struct study *study, int status)
{
	return count_matching(study, status, SOURCE_STDERR, complaint_words).total > 0 ||
	       count_matching(study, status, SOURCE_STDOUT, complaint_words).total > 0;
}

/* Whether an input with this status starts with one that has `other`, or any other if that is
 * negative. "Incomplete" is not like that: what comes before an incomplete input is viable too. */
static bool follows_status(const struct study *study, int status, int other)
{
	for (size_t i = 0; i < study->probe_count; i++) {
		const struct note *whole = study->probes[i].note;
		for (size_t j = 0; j < study->probe_count && whole->response.code == status; j++) {
			const struct note *start = study->probes[j].note;
			if (start->response.code != status &&
			    (other < 0 || start->response.code == other) &&
			    text_starts_with(whole->input, start->input))
				return true;
		}
	}
	return false;
}

/* Status 0 is success unless there is good evidence for another. */
static bool is_success_status(const struct study *study, int status)
{
	struct census with = count_status(study, status), zero = count_status(study, 0);
	if (status == PAPER_INCOMPLETE_STATUS ||
	    with.of[PROBE_WHOLE] + with.of[PROBE_SAMPLE] == 0 ||
	    with.of[PROBE_GARBAGE] + with.of[PROBE_OPEN] > 0 ||
	    comes_with_complaints(study, status))
		return false;
	bool zero_is_failure = zero.of[PROBE_GARBAGE] == count_all(study).of[PROBE_GARBAGE];
	if (zero.total > 0 && !zero_is_failure)
		return false;
	if (with.of[PROBE_SAMPLE] > zero.of[PROBE_SAMPLE])
		return true;
	if (count_matching(study, status, SOURCE_STDERR, ".").total > 0 &&
	    !comes_with_complaints(study, commonest_status(study, PROBE_GARBAGE)))
		return false;
	return (status == 1 || zero_is_failure) && follows_status(study, status, -1);
}

static int find_success_status(const struct study *study)
{
	for (size_t i = study->probe_count; i-- > 0;) {
		int status = study->probes[i].note->response.code;
		if (status != 0 && study->probes[i].kind >= PROBE_WHOLE &&
		    is_success_status(study, status))
			return status;
	}
	return 0;
}

/* A target may have a further status for a good input that had no effect, as grep has for a pattern
 * that matched nothing. Its language may well hold some of the garbage. */
static bool is_further_success(const struct study *study, int status)
{
	struct census with = count_status(study, status), all = count_all(study);
	int failure = commonest_status(study, PROBE_GARBAGE);
	if (status == 0 || status == failure || status == PAPER_INCOMPLETE_STATUS ||
	    comes_with_complaints(study, status))
		return false;
	bool is_alone_silent = count_matching(study, status, SOURCE_STDERR, "\\S").total == 0 &&
	                       count_matching(study, failure, SOURCE_STDERR, "\\S").total > 0;
	if (with.of[PROBE_OPEN] > 0 && !follows_status(study, status, failure))
		return false;
	if (with.of[PROBE_SAMPLE] > 0)
		return is_alone_silent || with.of[PROBE_SAMPLE] * 2 >= all.of[PROBE_SAMPLE];
	return is_alone_silent && status == 1 && with.of[PROBE_WHOLE] * 2 > all.of[PROBE_WHOLE] &&
	       count_status(study, 0).total == 0;
}

static void accept_further_statuses(struct study *study, int usual)
{
	bool is_seen[STATUS_COUNT] = { false };
	is_seen[usual] = true;
	for (size_t i = 0; i < study->probe_count; i++) {
		int status = study->probes[i].note->response.code & (STATUS_COUNT - 1);
		if (!is_seen[status] && is_further_success(study, status)) {
			buffer_append_format(&study->parts[PART_ACCEPTANCE],
			                     "\n# Good inputs got this status, with no complaint.\n"
			                     "[complete]\nstatus = %d\nstderr-lacks = %s\n",
			                     status, complaint_words);
			buffer_append_format(&study->says_yes, ", or status %d", status);
			study->is_acceptance_a_guess =
				count_status(study, status).of[PROBE_SAMPLE] == 0;
		}
		is_seen[status] = true;
	}
}

static void accept_unless(struct study *study, enum source stream, const char *pattern)
{
	buffer_append_format(&study->parts[PART_ACCEPTANCE],
	                     "\n# It exits with 0 after an error too.\n"
	                     "[complete]\nstatus = 0\n%s-lacks = %s\n",
	                     stream_name(stream), pattern);
	buffer_append_format(&study->says_yes, "status 0 and no error on %s", stream_name(stream));
}

/* For a target that is silent on standard error for some inputs, and not for garbage. */
static bool try_silence(struct study *study)
{
	struct census all = count_status(study, 0);
	struct census noisy = count_matching(study, 0, SOURCE_STDERR, "\\S");
	if (noisy.total == all.total || noisy.of[PROBE_GARBAGE] * 2 < all.of[PROBE_GARBAGE] ||
	    noisy.of[PROBE_GARBAGE] == 0 || noisy.of[PROBE_SAMPLE] > 0)
		return false;
	struct census severe = count_matching(study, 0, SOURCE_STDERR, not_a_warning);
	if (has_failure_status(study) && severe.of[PROBE_GARBAGE] == 0)
		return false;
	accept_unless(study, SOURCE_STDERR,
	              severe.of[PROBE_GARBAGE] == noisy.of[PROBE_GARBAGE] ? not_a_warning : "\\S");
	return true;
}

static bool covers_garbage(const struct study *study, struct census census)
{
	size_t garbage = count_status(study, 0).of[PROBE_GARBAGE];
	return census.of[PROBE_GARBAGE] > 0 && census.of[PROBE_GARBAGE] * 4 >= garbage * 3 &&
	       census.of[PROBE_SAMPLE] * 2 <= count_status(study, 0).of[PROBE_SAMPLE];
}

static bool find_marker(const struct study *study, enum source stream, struct buffer *marker)
{
	const struct note *garbage[MAX_PROBES];
	size_t garbage_count = 0;
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].kind == PROBE_GARBAGE &&
		    study->probes[i].note->response.code == 0)
			garbage[garbage_count++] = study->probes[i].note;
	return append_common_start(marker, study, garbage, garbage_count, stream);
}

/* For a target whose errors all start alike. The words must be missing for some input that could be
 * valid, or else they may be a banner. */
static bool try_marker(struct study *study, enum source stream)
{
	struct buffer marker = { 0 }, other_complaint = { 0 };
	bool works = find_marker(study, stream, &marker);
	if (works) {
		struct census all = count_status(study, 0);
		struct census marked = count_matching(study, 0, stream, buffer_string(&marker));
		bool complains =
			covers_garbage(study, count_matching(study, 0, stream, complaint_words));
		bool is_sometimes_missing =
			marked.of[PROBE_WHOLE] + marked.of[PROBE_SAMPLE] <
				all.of[PROBE_WHOLE] + all.of[PROBE_SAMPLE] ||
			(complains && marked.of[PROBE_BLANK] < all.of[PROBE_BLANK]);
		buffer_append_format(&other_complaint, "(?s)\\A(?!.*%s).*(?:%s)",
		                     buffer_string(&marker), complaint_words);
		works = covers_garbage(study, marked) && is_sometimes_missing &&
		        (complains || marked.of[PROBE_OPEN] == all.of[PROBE_OPEN]) &&
		        count_matching(study, 0, stream, buffer_string(&other_complaint)).total ==
		                0;
	}
	if (works)
		accept_unless(study, stream, buffer_string(&marker));
	buffer_finish(&marker);
	buffer_finish(&other_complaint);
	return works;
}

static size_t count_letters(struct bytes text)
{
	size_t letters = 0;
	for (size_t i = 0; i < text.size; i++)
		letters += is_letter(text.data[i]);
	return letters;
}

/* A pattern for the last line of the stream. False if that is not a short line of the target's. */
static bool describe_last_line(const struct study *study, const struct note *note,
                               enum source stream, struct buffer *pattern)
{
	static const struct message_format last = { .last_line = true };
	struct buffer masked = { 0 };
	struct bytes output = study_masked(study, note, stream, &masked), line;
	bool found = message_next(&last, &output, &line) && line.size <= MAX_VERDICT_LINE_BYTES &&
	             count_letters(line) >= 2 && !bytes_contain(note->input, line);
	pattern->size = 0;
	buffer_append_format(pattern, "^\\s*");
	append_text_pattern(pattern, line);
	buffer_append_format(pattern, "\\s*$");
	buffer_finish(&masked);
	return found;
}

/* Whether the response is a complaint, or ends like that to garbage or to something unfinished. */
static bool looks_like_failure(const struct study *study, const struct note *note,
                               enum source stream)
{
	struct buffer text = { 0 };
	bool fails =
		note->response.code != 0 || is_complaint(study_masked(study, note, stream, &text));
	if (!fails && describe_last_line(study, note, stream, &text)) {
		struct census alike = count_matching(study, 0, stream, buffer_string(&text));
		fails = alike.of[PROBE_GARBAGE] + alike.of[PROBE_OPEN] > 0;
	}
	buffer_finish(&text);
	return fails;
}

/* For a target that prints one fixed line, such as "ok", for whatever it accepts. */
static bool try_approval(struct study *study, enum source stream)
{
	struct buffer pattern = { 0 };
	size_t passing = 0, most = 0;
	struct buffer best = { 0 };
	for (size_t i = 0; i < study->probe_count; i++) {
		const struct note *note = study->probes[i].note;
		if (study->probes[i].kind < PROBE_WHOLE || looks_like_failure(study, note, stream))
			continue;
		passing++;
		if (!describe_last_line(study, note, stream, &pattern))
			continue;
		struct census with = count_matching(study, 0, stream, buffer_string(&pattern));
		if (with.of[PROBE_WHOLE] + with.of[PROBE_SAMPLE] > most) {
			most = with.of[PROBE_WHOLE] + with.of[PROBE_SAMPLE];
			best.size = 0;
			buffer_append(&best, buffer_view(&pattern));
		}
	}
	/* With words of complaint to go by instead, the line must account for every success. */
	bool has_complaints =
		covers_garbage(study, count_matching(study, 0, stream, complaint_words));
	bool works =
		has_complaints ? most >= passing && most >= 2 : most * 3 >= passing * 2 && most > 0;
	if (works) {
		buffer_append_format(&study->parts[PART_ACCEPTANCE],
		                     "\n# It exits with 0 after an error too, but prints this only "
		                     "for some inputs.\n[complete]\nstatus = 0\n%s = %s\n",
		                     stream_name(stream), buffer_string(&best));
		buffer_append_format(&study->says_yes, "a fixed line on %s", stream_name(stream));
	}
	buffer_finish(&best);
	buffer_finish(&pattern);
	return works;
}

/* Appends a pattern for a line that starts in this way, if garbage draws complaints in such lines
 * only. That catches errors too which are worded in ways not seen yet. */
static void append_error_lines(const struct study *study, enum source stream, const char *start,
                               struct buffer *pattern)
{
	struct buffer line = { 0 };
	buffer_append_format(&line, "(?=%s).*?(?:%s)", start, complaint_words);
	if (covers_garbage(study, count_matching(study, 0, stream, buffer_string(&line))))
		buffer_append_format(pattern, "%s(?!.*%s)|", start, praise_words);
	buffer_finish(&line);
}

/* The last resort: perhaps no probe was valid, so what success looks like is not known. */
static bool try_complaints(struct study *study, enum source stream)
{
	if (!covers_garbage(study, count_matching(study, 0, stream, complaint_words)))
		return false;
	struct buffer marker = { 0 }, pattern = { 0 };
	bool has_marker = find_marker(study, stream, &marker);
	if (has_marker && is_complaint(buffer_view(&marker)))
		buffer_append_format(&pattern, "%s|", buffer_string(&marker));
	else if (has_marker)
		append_error_lines(study, stream, buffer_string(&marker), &pattern);
	buffer_append_format(&pattern, "%s", complaint_words);
	accept_unless(study, stream, buffer_string(&pattern));
	study->is_acceptance_a_guess = true;
	buffer_finish(&marker);
	buffer_finish(&pattern);
	return true;
}

/* For a target that exits with 0 after garbage. Where it has a status for failure as well, its
 * standard output is its own business. */
static bool try_output(struct study *study)
{
	if (try_silence(study))
		return true;
	static const enum source streams[] = { SOURCE_STDERR, SOURCE_STDOUT };
	for (size_t i = 0; i < (has_failure_status(study) ? 1 : 2); i++)
		if (try_approval(study, streams[i]) || try_marker(study, streams[i]) ||
		    try_complaints(study, streams[i]))
			return true;
	return false;
}

/* For a target whose status shows only some of its errors, or that takes most garbage. */
static bool try_stray_errors(struct study *study, enum source stream)
{
	struct buffer pattern = { 0 };
	buffer_append_format(&pattern, "(?i)^(?!.*warn).*?(?:%s)", complaint_words);
	struct census all = count_status(study, 0),
		      stray = count_matching(study, 0, stream, buffer_string(&pattern));
	bool works = stray.of[PROBE_GARBAGE] + stray.of[PROBE_OPEN] + stray.of[PROBE_BLANK] > 0 &&
	             stray.of[PROBE_SAMPLE] == 0 &&
	             stray.of[PROBE_WHOLE] * 2 <= all.of[PROBE_WHOLE];
	if (works)
		accept_unless(study, stream, buffer_string(&pattern));
	buffer_finish(&pattern);
	return works;
}

/* A line that speaks of an error is a no, unless the probes show that to be routine with status 0.
 * A status can be 0 by mistake, or because it is a count that reached 256. */
static void distrust_errors(struct study *study)
{
	static const char error_line[] = "(?i)^(?!.*warn).*(?<!no |\\b0 )error(?![\\w.-])";
	if (count_matching(study, 0, SOURCE_STDERR, error_line).total == 0)
		buffer_append_format(&study->parts[PART_ACCEPTANCE], "stderr-lacks = %s\n",
		                     error_line);
}

static bool try_more_than_status(struct study *study)
{
	return (count_status(study, 0).of[PROBE_GARBAGE] > 0 && try_output(study)) ||
	       try_stray_errors(study, SOURCE_STDERR) ||
	       (!has_failure_status(study) && try_stray_errors(study, SOURCE_STDOUT));
}

/* Where no probe was valid, the status of success has not been seen. It is 1 if the target then
 * prints what it would not for an error: anything, if errors have status 0, and otherwise praise.
 */
static void allow_unseen_success(struct study *study)
{
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].note->response.code == 1 ||
		    study_accepts(study, study->probes[i].note))
			return;
	struct buffer *part = &study->parts[PART_ACCEPTANCE];
	buffer_append_format(part,
	                     "\n# No probe was valid or got status 1, so that may be success too.\n"
	                     "[complete]\nstatus = 1\nsilent = stderr\nstdout-lacks = %s\n",
	                     complaint_words);
	if (has_failure_status(study))
		buffer_append_format(part, "stdout = %s\n", praise_words);
	study_redraft(study);
}

void infer_acceptance(struct study *study)
{
	struct buffer *part = &study->parts[PART_ACCEPTANCE];
	part->size = 0;
	int status = find_success_status(study);
	if (status != 0 || !try_more_than_status(study)) {
		buffer_append_format(part, "\n[complete]\nstatus = %d\n", status);
		buffer_append_format(&study->says_yes, "status %d", status);
		if (status == 0)
			distrust_errors(study);
	}
	bool has_example = count_status(study, status).of[PROBE_SAMPLE] > 0;
	study->is_acceptance_a_guess =
		(study->is_acceptance_a_guess || status != 0) && !has_example;
	accept_further_statuses(study, status);
	study_redraft(study);
	allow_unseen_success(study);
}

void infer_late_failure(struct study *study)
{
	static const char system_error[] =
		"Permission denied|Operation not permitted|Read-only file system|"
		"No space left on device|No such file or directory|(?:Is|Not) a directory|"
		"File exists";
	struct error unused;
	struct pattern *pattern = pattern_create(bytes_of_string(system_error), &unused);
	struct census census = { 0 };
	for (size_t i = 0; pattern && i < study->probe_count; i++) {
		const struct note *note = study->probes[i].note;
		struct reading reading;
		reader_read(study->reader, note->input, &note->response, &reading);
		if (reading.rule->outcome == OUTCOME_COMPLETE ||
		    !pattern_find(pattern, reading.message, 0))
			continue;
		count(&census, study->probes[i].kind);
		study->late_failure = note;
	}
	pattern_destroy(pattern);
	/* Some targets add a stale error of the system's to every message of their own. */
	if (!study->has_words ||
	    census.of[PROBE_GARBAGE] * 2 > count_all(study).of[PROBE_GARBAGE]) {
		study->late_failure = NULL;
		return;
	}
	buffer_append_format(
		&study->parts[PART_ACCEPTANCE],
		"\n# The system refused it something, which no further input can mend.\n"
		"[incorrect]\nmessage = %s\n",
		system_error);
	study_redraft(study);
}

/* viability.c: find what tells an incomplete input from an incorrect one. A test is tried on
 * inputs that are known to be viable, and on garbage. */
#include "adapters/infer/study.h"
#include "adapters/judge/junk.h"
#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/ascii.h"
#include "base/escape.h"

#define MAX_KNOWN 12

/* Each row gives one kind of junk: the first that leaves the errors in garbage alone. The later
 * ones are for targets that check the encoding, or find all tokens, before they parse. */
static const char *const junk_choices[][4] = {
	{ "\n\n" },
	{ " )\1\xff", " )\1", " )", " 0 a" },
	{ " '\"`*/-->]]>)}=:;", " \"\" ''", " \"\"" },
};
/* Past the buffers of stdio, of flex, and of most others. */
static const uint32_t paddings[] = { 4200, 8300, 16500, 66000 };

/* Rejected inputs. */
struct known {
	const struct note *notes[MAX_KNOWN];
	size_t count;
};

struct trial {
	struct study *study;
	struct known garbage;
	struct known viable; /* the empty input, and starts of accepted ones */
	struct bytes_list junk;
};

static void add_known(struct known *known, const struct note *note)
{
	for (size_t i = 0; i < known->count; i++)
		if (known->notes[i] == note)
			return;
	if (known->count < MAX_KNOWN)
		known->notes[known->count++] = note;
}

static void keep_rejected(struct study *study, struct known *known)
{
	size_t kept = 0;
	for (size_t i = 0; i < known->count; i++)
		if (study_rejects(study, known->notes[i]))
			known->notes[kept++] = known->notes[i];
	known->count = kept;
}

static const struct note *ask(struct study *study, struct bytes input, struct bytes tail)
{
	return notebook_ask(&study->notebook, input, tail, RUN_PLAIN);
}

static void gather(struct trial *trial)
{
	struct study *study = trial->study;
	const struct bytes nothing = { 0 };
	add_known(&trial->viable, ask(study, study->opener, nothing));
	for (size_t i = 0; i < study->openings.count; i++)
		add_known(&trial->viable, ask(study, study->openings.items[i], nothing));
	for (size_t i = study->probe_count; i-- > 0;) {
		const struct probe *probe = &study->probes[i];
		struct bytes input = probe->note->input;
		if (probe->kind == PROBE_GARBAGE)
			add_known(&trial->garbage, probe->note);
		if (probe->kind < PROBE_WHOLE || !study_accepts(study, probe->note))
			continue;
		size_t start = probe->kind == PROBE_SAMPLE ? 0 : study->opener.size;
		size_t size = (start + input.size) / 2;
		while (size > start && is_word_byte(input.data[size - 1]) &&
		       is_word_byte(input.data[size]))
			size--;
		add_known(&trial->viable, ask(study, bytes_slice(input, 0, size), nothing));
	}
	notebook_run(&study->notebook);
	keep_rejected(study, &trial->garbage);
	keep_rejected(study, &trial->viable);
}

/* A bit for each of the inputs whose error the junk changes, or that is at the end. */
static unsigned find_changed(struct study *study, const struct known *known, struct bytes junk)
{
	const struct note *junked[MAX_KNOWN];
	for (size_t i = 0; i < known->count; i++)
		junked[i] = ask(study, known->notes[i]->input, junk);
	notebook_run(&study->notebook);
	unsigned changed = 0;
	for (size_t i = 0; i < known->count; i++) {
		const struct note *note = known->notes[i];
		struct reading reading;
		struct complaint complaint;
		reader_classify(study->reader, note->input, &note->response, &reading);
		complaint_init(&complaint, &reading, note->input, note->response.code);
		if (complaint.index == note->input.size ||
		    !complaint_stands(&complaint, study->reader, junked[i]->input,
		                      &junked[i]->response))
			changed |= 1U << i;
	}
	return changed;
}

/* Where a wrong token is reported in place of an earlier error of syntax, only garbage that is made
 * of sound tokens shows which junk hides errors. It counts if its error is far from its end. */
static void add_sound_garbage(struct trial *trial)
{
	struct study *study = trial->study;
	struct bytes text = bytes_of_string("1 1 a = = a , , 1");
	const struct note *note = ask(study, study->opener, text);
	notebook_run(&study->notebook);
	if (!study_rejects(study, note))
		return;
	struct reading reading;
	reader_classify(study->reader, note->input, &note->response, &reading);
	if (position_index(&reading.rule->position, &reading.place, note->input) >=
	    note->input.size - text.size / 2)
		return;
	trial->garbage.count = size_min(trial->garbage.count, MAX_KNOWN - 1);
	add_known(&trial->garbage, note);
}

/* The garbage whose errors outlast the mildest junk. */
static struct known find_dead(struct trial *trial)
{
	if (trial->study->position_name)
		add_sound_garbage(trial);
	unsigned changed = find_changed(trial->study, &trial->garbage, bytes_of_string(" 0 a"));
	struct known dead = { 0 };
	for (size_t i = 0; i < trial->garbage.count; i++)
		if (!(changed >> i & 1))
			add_known(&dead, trial->garbage.notes[i]);
	return dead;
}

static void choose_junk(struct trial *trial, const struct known *dead)
{
	/* Without a position, wrong junk may draw the very message that the end did. An operand is
	 * often right. */
	struct bytes operand = bytes_of_string(" 1");
	if (!trial->study->position_name && find_changed(trial->study, dead, operand) == 0)
		bytes_list_add(&trial->junk, operand);
	for (size_t row = 0; row < COUNT_OF(junk_choices); row++) {
		for (size_t i = 0; i < COUNT_OF(junk_choices[row]) && junk_choices[row][i]; i++) {
			struct bytes junk = bytes_of_string(junk_choices[row][i]);
			if (find_changed(trial->study, dead, junk) == 0) {
				bytes_list_add(&trial->junk, junk);
				break;
			}
		}
	}
}

static size_t count_unchanged(struct trial *trial, const struct known *known)
{
	/* Empty junk runs nothing new, and finds the errors that are at the end. */
	unsigned changed = find_changed(trial->study, known, (struct bytes){ 0 });
	for (size_t i = 0; i < trial->junk.count; i++)
		changed |= find_changed(trial->study, known, trial->junk.items[i]);
	return known->count - (size_t)__builtin_popcount(changed);
}

static bool bears_long_junk(struct study *study, const struct known *dead)
{

	struct buffer junk = { 0 };
	junk_append_long(&junk);
	bool bears = find_changed(study, dead, buffer_view(&junk)) == 0;
	buffer_finish(&junk);
	return bears;
}

static void write_junk_test(struct trial *trial, const struct known *dead)
{
	struct buffer *part = &trial->study->parts[PART_TEST];
	buffer_append_format(
		part,
		"\n# A rejected input is incorrect if its error stays the same after each junk.\n"
		"test = junk\n");
	for (size_t i = 0; i < trial->junk.count; i++) {
		buffer_append_format(part, "junk = ");
		escape_quoted(part, trial->junk.items[i], ESCAPE_C);
		buffer_append_byte(part, '\n');
	}
	if (dead->count > 0 && bears_long_junk(trial->study, dead))
		buffer_append_format(part, "long-junk = yes\n");
	trial->study->test_name = "by how its response changes with appended junk";
}

/* How many of the inputs are rejected before the end of their padding. */
static size_t count_given_up(struct study *study, const struct known *known, struct bytes padding)
{
	const struct note *trickled[MAX_KNOWN];
	for (size_t i = 0; i < known->count; i++)
		trickled[i] = notebook_ask(&study->notebook, known->notes[i]->input, padding,
		                           RUN_TRICKLE);
	notebook_run(&study->notebook);
	size_t count = 0;
	for (size_t i = 0; i < known->count; i++)
		count += trickled[i]->response.read_extent <= trickled[i]->input.size &&
		         study_rejects(study, trickled[i]);
	return count;
}

/* Short reads must not make it reject what it would accept. */
static bool bears_trickle(struct study *study)
{
	struct known accepted = { 0 };
	for (size_t i = study->probe_count; i-- > 0;)
		if (study_accepts(study, study->probes[i].note))
			add_known(&accepted, study->probes[i].note);
	const struct bytes nothing = { 0 };
	count_given_up(study, &accepted, nothing);
	for (size_t i = 0; i < accepted.count; i++)
		if (!study_accepts(study, notebook_ask(&study->notebook, accepted.notes[i]->input,
		                                       nothing, RUN_TRICKLE)))
			return false;
	return true;
}

static bool reading_tells(struct trial *trial, uint32_t padding_size)
{
	struct buffer padding = { 0 };
	while (padding.size < padding_size)
		buffer_append_byte(&padding, ' ');
	struct known garbage = trial->garbage;
	garbage.count = size_min(garbage.count, 4);
	bool tells =
		count_given_up(trial->study, &garbage, buffer_view(&padding)) * 2 > garbage.count &&
		count_given_up(trial->study, &trial->viable, buffer_view(&padding)) == 0;
	buffer_finish(&padding);
	return tells;
}

static bool try_reading(struct trial *trial)
{
	uint32_t padding = 0;
	for (size_t next = 0; !reading_tells(trial, padding); padding = paddings[next++])
		if (next == COUNT_OF(paddings))
			return false;
	if (!bears_trickle(trial->study))
		return false;
	struct buffer *part = &trial->study->parts[PART_TEST];
	buffer_append_format(
		part, "\n# A rejected input is incomplete if the target asked for more of it.\n"
		      "test = reading\n");
	if (padding > 0)
		buffer_append_format(part,
		                     "# It reads in blocks, so this many spaces follow the input.\n"
		                     "padding = %u\n",
		                     padding);
	trial->study->test_name = "by whether it asks for more input";
	return true;
}

/* Whether junk changes any rejection of a probe that could be unfinished. */
static bool junk_changes_a_probe(struct trial *trial)
{
	struct study *study = trial->study;
	struct known open = { 0 };
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].kind != PROBE_GARBAGE &&
		    study_rejects(study, study->probes[i].note))
			add_known(&open, study->probes[i].note);
	return count_unchanged(trial, &open) < open.count;
}

/* Where every probe is wrong from its first byte, no junk can change anything. Messages that depend
 * on the input are then the only sign that it will. */
static bool messages_vary(struct trial *trial)
{
	struct study *study = trial->study;
	struct hash_map messages = { 0 };
	for (size_t i = 0; i < study->probe_count; i++) {
		const struct note *note = study->probes[i].note;
		struct reading reading;
		reader_read(study->reader, note->input, &note->response, &reading);
		if (reading.rule->outcome != OUTCOME_COMPLETE)
			hash_map_add(&messages, bytes_hash(reading.message, 0));
	}
	bool vary = messages.count > 1 || study->position_name;
	hash_map_finish(&messages);
	return vary;
}

static void choose_test(struct trial *trial)
{
	struct study *study = trial->study;
	struct known dead = find_dead(trial);
	if (dead.count > 0 || trial->garbage.count == 0)
		choose_junk(trial, &dead);
	/* Junk that changes nothing, as with a silent target, would make everything look dead. */
	size_t missed = count_unchanged(trial, &trial->viable);
	bool junk_works = trial->junk.count > 0 && missed * 2 <= trial->viable.count &&
	                  (trial->viable.count > 0 || junk_changes_a_probe(trial));
	bool speaks = study->has_messages || study->position_name;

	if (!(junk_works && missed == 0 && speaks) && try_reading(trial))
		return;
	if (junk_works ||
	    (trial->junk.count > 0 && trial->viable.count == 0 && messages_vary(trial)))
		write_junk_test(trial, &dead);
	else if (study->position_name && trial->junk.count == 0 && missed == 0)
		study->test_name = "by whether the error is at the end";
	else
		buffer_append_format(&study->parts[PART_TEST],
		                     "\n# Nothing tells incomplete from incorrect, so every "
		                     "rejection counts as incomplete.\ntest = none\n");
}

void infer_convention(struct study *study)
{
	struct trial trial = { .study = study };
	gather(&trial);
	size_t unfinished = 0, garbage = 0;
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].note->response.code == PAPER_INCOMPLETE_STATUS)
			++*(study->probes[i].kind == PROBE_GARBAGE ? &garbage : &unfinished);
	for (size_t i = 0; i < trial.viable.count; i++)
		if (trial.viable.notes[i]->response.code != PAPER_INCOMPLETE_STATUS)
			return;
	/* A target that can mend any error has no other status; nor has one that calls exit(-1) for
	 * all errors, but that one explains them. */
	bool is_sole_status = garbage == trial.garbage.count && study->has_messages &&
	                      !study->has_words && study->adapter->message.stream == SOURCE_STDOUT;
	if (unfinished == 0 || (garbage * 4 >= trial.garbage.count && !is_sole_status))
		return;
	study->follows_convention = true;
	study->test_name = "by status 255";
	buffer_append_format(&study->parts[PART_CONVENTION],
	                     "\n# This status came only for inputs that could go "
	                     "on.\n[incomplete]\nstatus = %d\n",
	                     PAPER_INCOMPLETE_STATUS);
	study_redraft(study);
}

void infer_test(struct study *study)
{
	struct trial trial = { .study = study };
	gather(&trial);
	bool rejects_any = false;
	for (size_t i = 0; i < study->probe_count; i++)
		rejects_any |= study_rejects(study, study->probes[i].note);
	if (rejects_any && !study->follows_convention)
		choose_test(&trial);
	bytes_list_finish(&trial.junk);
	study_redraft(study);
}

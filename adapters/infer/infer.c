#include "adapters/infer/infer.h"

#include <stdio.h>

#include "adapters/infer/study.h"
#include "adapters/judge/judge.h"
#include "adapters/rules/text.h"
#include "base/escape.h"

/* Judges the probes, so that the adapter shows what it makes of the commonest messages. */
static void learn_from_probes(struct study *study)
{
	struct bytes inputs[MAX_PROBES];
	struct verdict verdicts[MAX_PROBES];
	size_t count = 0;
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].kind != PROBE_WHOLE ||
		    study_accepts(study, study->probes[i].note)) {
			struct bytes input = study->probes[i].note->input;
			inputs[count++] =
				bytes_slice(input, study->adapter->prefix.size, input.size);
		}
	struct judge *judge = judge_create(study->adapter, notebook_runner(&study->notebook));
	struct validator validator = judge_validator(judge);
	validator.validate(validator.context, inputs, count, verdicts);
	judge_destroy(judge);
}

static bool responses_differ(struct study *study)
{
	struct buffer first = { 0 }, other = { 0 };
	bool differ = false;
	for (size_t i = 1; i < study->probe_count && !differ; i++) {
		const struct note *one = study->probes[0].note, *note = study->probes[i].note;
		differ = note->response.code != one->response.code ||
		         study_accepts(study, note) != study_accepts(study, one);
		for (enum source stream = 0; stream < SOURCE_MESSAGE && !study_accepts(study, one);
		     stream++)
			differ |= !bytes_equal(study_masked(study, one, stream, &first),
			                       study_masked(study, note, stream, &other));
	}
	buffer_finish(&first);
	buffer_finish(&other);
	return differ;
}

static size_t count_accepted(struct study *study)
{
	size_t count = 0;
	for (size_t i = 0; i < study->probe_count; i++)
		count += study_accepts(study, study->probes[i].note);
	return count;
}

static void advise(struct study *study, enum feedback_quality quality, struct buffer *advice)
{
	const struct note *garbage = study->notebook.notes[0];
	if (study->is_acceptance_a_guess)
		buffer_append_format(advice,
		                     "Success is taken to be %s, which is a guess. Check a few of "
		                     "the results, or give valid inputs with -i. ",
		                     buffer_string(&study->says_yes));
	if (study->late_failure && count_accepted(study) == 0) {
		buffer_append_format(advice, "Inputs that seem to parse then get ");
		adapter_describe(study->adapter, &study->late_failure->response, advice);
		buffer_append_format(
			advice,
			", so none can be valid. Use a mode that only checks, give the target "
			"the file that it lacks, or allow what `bfuzz check --response` shows to "
			"be refused. ");
	}
	if (quality <= FEEDBACK_VIABILITY)
		return;
	buffer_append_format(advice, "Garbage got ");
	adapter_describe(study->adapter, &garbage->response, advice);
	if (quality == FEEDBACK_ACCEPTANCE)
		buffer_append_format(
			advice, ", and nothing told it from an unfinished input, so the search is "
				"nearly blind. Try an option that makes the target explain its "
				"errors, or give valid inputs with -i and tokens with -x.");
	else if (study_accepts(study, garbage))
		buffer_append_format(
			advice,
			", and every probe was accepted. If the target does reject some "
			"inputs, check that it reads this one (@@ stands for its path), look "
			"for a strict mode, or describe its errors with --adapter.");
	else
		buffer_append_format(
			advice,
			", and so did every other probe. Check the command by hand (@@ "
			"stands for the input's path, and -e sets its extension). If it "
			"is right, give valid inputs with -i or a fixed start with --prefix.");
}

static void write_report(struct study *study, struct inference_report *report)
{
	if (study->test_name)
		report->quality = study->position_name ? FEEDBACK_POSITION : FEEDBACK_VIABILITY;
	else
		report->quality = responses_differ(study) ? FEEDBACK_ACCEPTANCE : FEEDBACK_NONE;

	struct buffer text = { 0 };
	buffer_append_format(&text, "accepts with %s; ", buffer_string(&study->says_yes));
	if (study->test_name)
		buffer_append_format(&text, "tells incomplete from incorrect %s", study->test_name);
	else
		buffer_append_format(&text, "does not tell incomplete from incorrect");
	if (study->position_name)
		buffer_append_format(&text, "; the position is %s", study->position_name);
	if (study->adapter->prefix.size > 0) {
		buffer_append_format(&text, "; inputs start with ");
		escape_for_display(&text, study->opener, study->opener.size * 2);
	}
	snprintf(report->summary, sizeof report->summary, "%s", buffer_string(&text));

	text.size = 0;
	advise(study, report->quality, &text);
	snprintf(report->advice, sizeof report->advice, "%s", buffer_string(&text));
	buffer_finish(&text);
}

/* The probes are unlike a campaign's inputs, so only what a rule file keeps of them should count.
 * This also makes a campaign start just as it would from the printed adapter. */
static struct adapter *copy_through_text(const struct adapter *adapter)
{
	struct buffer text = { 0 };
	struct error unused;
	adapter_print(adapter, &text);
	struct adapter *copy = adapter_parse(buffer_view(&text), "inferred adapter", &unused);
	buffer_finish(&text);
	return copy;
}

static void conduct(struct study *study, const struct bytes_list *samples,
                    const struct bytes_list *starters)
{
	study_start(study, samples, starters);
	infer_noise(study);
	infer_acceptance(study);
	/* If every probe crashed or hung, more of them would only take time. */
	if (study->probe_count == 0)
		return;
	infer_message(study);
	infer_convention(study);
	infer_position(study);
	infer_test(study);
	infer_late_failure(study);
}

static void adopt_opener(struct study *study)
{
	struct buffer *part = &study->parts[PART_PREFIX];
	buffer_append_format(part, "\n# It parses nothing until it has read this.\nprefix = ");
	escape_quoted(part, study->opener, ESCAPE_C);
	buffer_append_byte(part, '\n');
	study_redraft(study);
}

struct adapter *adapter_infer(struct runner runner, struct inference_clues clues,
                              struct inference_report *report)
{
	const struct bytes_list *samples = clues.samples;
	struct study study = { .notebook.runner = runner };
	struct bytes_list starters = { 0 };
	struct buffer opener = { 0 };
	conduct(&study, samples, &starters);
	if (study.probe_count > 0 && !study.test_name && count_accepted(&study) == 0)
		find_starters(&study, clues.words, &starters);
	else if (study.probe_count > 0 && count_accepted(&study) == study.probe_count)
		find_opener(&study, clues.words, &opener);
	if ((starters.count > 0 || opener.size > 0) && !study.notebook.stopped) {
		study_finish(&study);
		study = (struct study){ .notebook.runner = runner, .opener = buffer_view(&opener) };
		conduct(&study, samples, &starters);
	}
	bytes_list_finish(&starters);
	/* The user's samples and prefix come with an opener of their own. */
	if (opener.size > 0 && !clues.has_prefix && (!samples || samples->count == 0))
		adopt_opener(&study);
	if (study.adapter->test == TEST_JUNK)
		learn_from_probes(&study);
	write_report(&study, report);

	struct adapter *adapter = study.notebook.stopped ? NULL : copy_through_text(study.adapter);
	study_finish(&study);
	buffer_finish(&opener);
	return adapter;
}

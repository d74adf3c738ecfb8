#include "adapters/infer/study.h"

#include "adapters/rules/message.h"
#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/ascii.h"

#define MAX_SAMPLES 8
#define MAX_SAMPLE_BYTES (RUN_MAX_INPUT_BYTES / 2) /* which leaves room for junk */
#define MAX_START_BYTES 40

const char complaint_words[] =
	"(?i)\\bno (?:\\w+ )?(?:error|problem|issue|warning)s?\\b(*SKIP)(*FAIL)|"
	"(?<!no |\\b0 )\\b(?:\\w*error|(?<=\\d )errors|err|"
	"fail\\w*|fatal|invalid|illegal|malformed|bad|wrong|"
	"reject\\w*|unexpected|expect\\w*|missing|unknown|unrecogni[sz]ed|unterminated|unclosed|"
	"unmatched|incomplete|cannot|not (?:ok|valid))\\b"
	"(?!\"?[:=] ?(?:0\\b|null|none|false|\"\"|\\[\\]))"
	"|\\b(?:ok|valid|success|accepted)\"?[:=] ?(?:false|no)\\b"
	"|^no(?:pe)?\\b"
	"|\\b(?:at|line|col|column|offset|pos|position|byte) \\d|:\\d+:\\d+:";

/* None of these does anything if it is run as a program. The garbage leaves no string or comment
 * open, and has its errors well before its end; some of it is made of tokens that most lexers take.
 */
static const char *const garbage_probes[] = {
	") ) ] ] } } ) ) ] ]\n) ) ] ] } }\n",
	"] ] , , ) ) = = ] ]\n] ] , , ) )\n",
	"a a 1 1 a a 1 1 ) )\n1 1 a a ) )\n",
	"1 1 a a ( , , ) ) )\n( , , ) ) )\n",
	"= = + + = = + + ) )\n= = + + ) )\n",
	"}}}}]]]]))))}}}}]]]]\n}}}}]]]]\n",
	"\1\2\3\4\5\6 \1\2\3\4\5\6 ) )\n\1\2\3 ) )\n",
	"^ ^ ~ ~ ? ? , , ) )\n^ ^ ~ ~ ) )\n",
	"1\"a\"1\"a\"1 ) ) ] ]\n) ) ] ]\n",
	NULL,
};
static const char *const open_probes[] = { "[",   "(",  "{",  "\"a", "[1,", "(1",      "<a",
	                                   "<a>", "a(", "1+", "a=(", "'a",  "{\"a\":", NULL };
static const char *const blank_probes[] = { "", " ", "\n", NULL };
static const char *const whole_probes[] = {
	"1",     "1\n",  "a",  "a\n", "[]",   "[1]",    "{}",    "()",    "(a)", "(1)",   "\"a\"",
	"a=1\n", "a=1;", "1;", ";",   "<a/>", "a: 1\n", "a,b\n", "1+1\n", "a.",  "[a]\n", NULL,
};

static const char *const indents[] = { "", "   ", "\n      " };

static void add_probe(struct study *study, enum probe_kind kind, struct bytes input)
{
	struct bytes opener = kind == PROBE_SAMPLE ? (struct bytes){ 0 } : study->opener;
	const struct note *note = notebook_ask(&study->notebook, opener, input, RUN_PLAIN);
	study->probes[study->probe_count++] = (struct probe){ kind, note };
}

static void add_openings(struct study *study, const struct bytes_list *starters)
{
	struct buffer opening = { 0 };
	for (size_t i = 0; i < starters->count; i++) {
		for (size_t j = 0; j < COUNT_OF(indents); j++) {
			opening.size = 0;
			buffer_append_format(&opening, "%s%s ", indents[j],
			                     (const char *)starters->items[i].data);
			bytes_list_add(&study->openings, buffer_view(&opening));
			add_probe(study, PROBE_OPEN, buffer_view(&opening));
		}
	}
	buffer_finish(&opening);
}

void study_start(struct study *study, const struct bytes_list *samples,
                 const struct bytes_list *starters)
{
	static const char *const *const lists[] = { garbage_probes, open_probes, blank_probes,
		                                    whole_probes };
	_Static_assert(COUNT_OF(garbage_probes) + COUNT_OF(open_probes) + COUNT_OF(blank_probes) +
	                               COUNT_OF(whole_probes) + MAX_STARTERS * COUNT_OF(indents) +
	                               MAX_SAMPLES <=
	                       MAX_PROBES,
	               "the probes must fit");
	for (size_t kind = 0; kind < COUNT_OF(lists); kind++)
		for (const char *const *text = lists[kind]; *text; text++)
			add_probe(study, (enum probe_kind)kind, bytes_of_string(*text));
	add_openings(study, starters);
	size_t limit = study->probe_count + MAX_SAMPLES;
	for (size_t i = 0; samples && i < samples->count && study->probe_count < limit; i++)
		if (samples->items[i].size <= MAX_SAMPLE_BYTES)
			add_probe(study, PROBE_SAMPLE, samples->items[i]);
	notebook_run(&study->notebook);

	size_t exited = 0;
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].note->response.end == RUN_EXITED)
			study->probes[exited++] = study->probes[i];
	study->probe_count = exited;
	buffer_append_format(&study->parts[PART_ACCEPTANCE], "\n[complete]\nstatus = 0\n");
	study_redraft(study);
}

bool study_redraft(struct study *study)
{
	struct buffer text = { 0 };
	buffer_append_format(
		&text,
		"# Inferred by bfuzz. Edit it as you like, and pass it with --adapter.\n"
		"# The first rule that matches a response gives the verdict.\n"
		"format = %d\n",
		ADAPTER_FORMAT);
	for (size_t part = 0; part < PART_COUNT; part++)
		buffer_append(&text, buffer_view(&study->parts[part]));
	buffer_append_format(&text, "\n# Any other response.\n%s\n", study_last_heading(study));
	struct error unused;
	struct adapter *adapter = adapter_parse(buffer_view(&text), "draft", &unused);
	buffer_finish(&text);
	if (!adapter)
		return false;
	reader_destroy(study->reader);
	adapter_destroy(study->adapter);
	study->adapter = adapter;
	study->reader = reader_create(adapter, study->notebook.runner.input_path);
	return true;
}

bool study_accepts(struct study *study, const struct note *note)
{
	return reader_accepts(study->reader, note->input, &note->response);
}

bool study_rejects(struct study *study, const struct note *note)
{
	return note->response.end == RUN_EXITED && !study_accepts(study, note);
}

struct bytes study_masked(const struct study *study, const struct note *note, enum source stream,
                          struct buffer *masked)
{
	message_mask(&study->adapter->message, study->notebook.runner.input_path,
	             message_stream(&note->response, stream), masked);
	return buffer_view(masked);
}

void study_finish(struct study *study)
{
	reader_destroy(study->reader);
	adapter_destroy(study->adapter);
	for (size_t part = 0; part < PART_COUNT; part++)
		buffer_finish(&study->parts[part]);
	buffer_finish(&study->says_yes);
	bytes_list_finish(&study->openings);
	notebook_finish(&study->notebook);
}

bool is_complaint(struct bytes text)
{
	struct error unused;
	struct pattern *words = pattern_create(bytes_of_string(complaint_words), &unused);
	bool found = words && pattern_find(words, text, 0);
	pattern_destroy(words);
	return found;
}

void append_text_pattern(struct buffer *pattern, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		if (!is_digit(text.data[at]))
			pattern_escape(pattern, bytes_slice(text, at, at + 1));
		else if (at == 0 || !is_digit(text.data[at - 1]))
			buffer_append_format(pattern, "\\d+");
	}
}

static size_t count_starting_with(const struct study *study, const struct note *const *notes,
                                  size_t count, enum source stream, struct bytes start)
{
	struct buffer source = { 0 }, masked = { 0 };
	buffer_append_byte(&source, '^');
	append_text_pattern(&source, start);
	struct error unused;
	struct pattern *pattern = pattern_create(buffer_view(&source), &unused);
	size_t found = 0;
	for (size_t i = 0; pattern && i < count; i++)
		found += pattern_find(pattern, study_masked(study, notes[i], stream, &masked), 0);
	pattern_destroy(pattern);
	buffer_finish(&source);
	buffer_finish(&masked);
	return found;
}

/* The shortest start of the line that has a whole word and what follows it up to a space. */
static struct bytes leading_words(struct bytes line, struct bytes input)
{
	size_t letters = 0;
	for (size_t end = 0; end < size_min(line.size, MAX_START_BYTES); end++) {
		letters += is_letter(line.data[end]);
		bool ends_field = end + 1 == line.size || line.data[end + 1] == ' ' ||
		                  (is_letter(line.data[end]) && !is_word_byte(line.data[end + 1]));
		struct bytes start = bytes_slice(line, 0, end + 1);
		if (letters >= 2 && ends_field && line.data[0] != ' ' && line.data[end] != ' ')
			return bytes_contain(input, start) ? (struct bytes){ 0 } : start;
	}
	return (struct bytes){ 0 };
}

bool append_common_start(struct buffer *pattern, const struct study *study,
                         const struct note *const *notes, size_t count, enum source stream)
{
	struct buffer masked = { 0 };
	bool found = false;
	for (size_t i = 0; i < size_min(count, 2) && !found; i++) {
		struct bytes rest = study_masked(study, notes[i], stream, &masked), line;
		for (size_t lines = 0; lines < 8 && !found && text_split(&rest, '\n', &line);
		     lines++) {
			struct bytes start = leading_words(line, notes[i]->input);
			found = start.size > 0 &&
			        count_starting_with(study, notes, count, stream, start) * 10 >=
			                count * 9;
			if (found) {
				buffer_append_byte(pattern, '^');
				append_text_pattern(pattern, start);
			}
		}
	}
	buffer_finish(&masked);
	return found;
}

/* message_line.c: find the line of output that says most about an error. */
#include "adapters/infer/study.h"
#include "adapters/rules/message.h"
#include "adapters/rules/text.h"
#include "base/ascii.h"

#define MAX_HEADING_LINES 4
#define MAX_HEADING_BYTES 200

/* How compilers tell an error from the warnings and notes around it. */
static const char error_label[] = "(?i)error(?:\\[\\w+\\])?:";

static const char warning_line[] = ".*\\b[Ww]arning:";

struct variety {
	size_t lines;    /* distinct, and with words of the target's own */
	size_t shapes;   /* likewise */
	size_t speaking; /* responses that have such a line */
	bool has_words;
	uint64_t digest; /* of all the lines */
};

struct rejections {
	const struct note *notes[MAX_PROBES];
	size_t count;
};

static bool has_words(const struct shape *shape)
{
	size_t run = 0;
	for (const char *at = shape->text; *at && run < 2; at++)
		run = is_letter((uint8_t)*at) ? run + 1 : 0;
	return run == 2;
}

/* A bare position is a message too. */
static bool is_only_numbers(const struct shape *shape)
{
	static const char allowed[] = { SHAPE_NUMBER, ' ', ':', ',', '.', '\0' };
	return shape->text[0] == SHAPE_NUMBER && shape->text[strspn(shape->text, allowed)] == '\0';
}

static struct variety measure(struct study *study, const struct rejections *rejections)
{
	struct hash_map lines = { 0 }, shapes = { 0 };
	struct variety variety = { 0 };
	for (size_t i = 0; i < rejections->count; i++) {
		const struct note *note = rejections->notes[i];
		struct reading reading;
		reader_classify(study->reader, note->input, &note->response, &reading);
		variety.digest = bytes_hash(reading.message, variety.digest);
		if (!has_words(reading.match.shape) && !is_only_numbers(reading.match.shape))
			continue;
		variety.has_words |= has_words(reading.match.shape);
		variety.speaking++;
		variety.lines += hash_map_add(&lines, bytes_hash(reading.message, 0));
		variety.shapes += hash_map_add(
			&shapes, bytes_hash(bytes_of_string(reading.match.shape->text), 0));
	}
	hash_map_finish(&lines);
	hash_map_finish(&shapes);
	return variety;
}

/* The first line of standard error is the usual place, so another must be clearly better. */
static bool is_better(struct variety candidate, struct variety best)
{
	if (candidate.speaking * 2 < best.speaking)
		return false;
	return (best.shapes <= 2 && candidate.shapes >= best.shapes + 2) ||
	       (best.lines <= 1 && candidate.lines > best.lines);
}

static struct bytes masked_line(const struct study *study, const struct note *note,
                                enum source stream, size_t number, struct buffer *masked)
{
	struct bytes rest = study_masked(study, note, stream, masked), line = { 0 };
	for (size_t i = 0; i <= number; i++)
		if (!text_split(&rest, '\n', &line))
			return (struct bytes){ 0 };
	return line;
}

/* Whether that line is the same, but for noise, wherever there is one. */
static bool is_heading(const struct study *study, const struct rejections *rejections,
                       enum source stream, size_t number)
{
	struct buffer first = { 0 }, other = { 0 };
	struct bytes heading = masked_line(study, rejections->notes[0], stream, number, &first);
	bool is_same = true;
	for (size_t i = 1; i < rejections->count && is_same; i++)
		is_same = message_stream(&rejections->notes[i]->response, stream).size == 0 ||
		          bytes_equal(
				  masked_line(study, rejections->notes[i], stream, number, &other),
				  heading);
	buffer_finish(&first);
	buffer_finish(&other);
	return is_same;
}

/* A filter that passes over the lines with which every rejection starts. */
static bool append_heading_filter(struct buffer *part, const struct study *study,
                                  const struct rejections *rejections, enum source stream,
                                  bool skips_warnings)
{
	struct bytes output = message_stream(&rejections->notes[0]->response, stream);
	const char *path = study->notebook.runner.input_path;
	size_t count = 0;
	for (struct bytes rest = output, line;
	     count < MAX_HEADING_LINES && text_split(&rest, '\n', &line); count++) {
		if (rest.size == 0 || line.size > MAX_HEADING_BYTES ||
		    !is_heading(study, rejections, stream, count))
			break;
		/* A filter sees lines before the path is masked. */
		line = text_trim(line);
		size_t path_start = path ? text_find(line, bytes_of_string(path)) : TEXT_NOT_FOUND;
		buffer_append_format(part, count == 0 ? "message-filter = ^(?!" : "|");
		if (path_start == TEXT_NOT_FOUND) {
			append_text_pattern(part, line);
		} else {
			append_text_pattern(part, bytes_slice(line, 0, path_start));
			buffer_append_format(part, ".*");
			append_text_pattern(
				part, bytes_slice(line, path_start + strlen(path), line.size));
		}
		buffer_append_byte(part, '$');
	}
	if (count > 0)
		buffer_append_format(part, "%s%s)\n", skips_warnings ? "|" : "",
		                     skips_warnings ? warning_line : "");
	return count > 0;
}

static bool is_mostly_labelled(const struct rejections *rejections, enum source stream)
{
	struct error unused;
	struct pattern *label = pattern_create(bytes_of_string(error_label), &unused);
	size_t count = 0;
	for (size_t i = 0; label && i < rejections->count; i++)
		count += pattern_find(label,
		                      message_stream(&rejections->notes[i]->response, stream), 0);
	pattern_destroy(label);
	return count * 4 >= rejections->count * 3;
}

enum choice {
	FIRST_LINE,
	LABELLED_LINE,
	LAST_LINE,
	AFTER_HEADING,
	CHOICE_COUNT,
};

static bool draft(struct study *study, const struct rejections *rejections, enum source stream,
                  enum choice choice, bool skips_warnings)
{
	struct buffer *part = &study->parts[PART_MESSAGE];
	part->size = 0;
	buffer_append_format(
		part,
		"\n# The line that holds the error.\nmessage-stream = %s\nmessage-line = %s\n",
		stream_name(stream), choice == LAST_LINE ? "last" : "first");
	if (choice == LABELLED_LINE)
		buffer_append_format(part, "message-filter = %s\n", error_label);
	if (choice == FIRST_LINE && skips_warnings)
		buffer_append_format(part, "message-filter = ^(?!%s)\n", warning_line);
	if (choice == AFTER_HEADING &&
	    !append_heading_filter(part, study, rejections, stream, skips_warnings))
		return false;
	return study_redraft(study);
}

/* Warnings and the input's own output may come before the error, though no probe drew any. If all
 * errors start with a label, that tells them apart. */
static void prefer_marked_lines(struct study *study, const struct rejections *rejections,
                                enum source stream, struct variety unfiltered)
{
	struct buffer marker = { 0 }, *part = &study->parts[PART_MESSAGE];
	size_t size = part->size;
	if (append_common_start(&marker, study, rejections->notes, rejections->count, stream) &&
	    is_complaint(buffer_view(&marker))) {
		buffer_append_format(part, "message-filter = %s\n", buffer_string(&marker));
		if (!study_redraft(study) ||
		    measure(study, rejections).digest != unfiltered.digest) {
			part->size = size;
			study_redraft(study);
		}
	}
	buffer_finish(&marker);
}

void infer_message(struct study *study)
{
	struct rejections rejections = { 0 };
	size_t on_stderr = 0, on_stdout = 0;
	for (size_t i = 0; i < study->probe_count; i++) {
		const struct note *note = study->probes[i].note;
		if (!study_rejects(study, note))
			continue;
		rejections.notes[rejections.count++] = note;
		on_stderr += note->response.err.size > 0;
		on_stdout += note->response.out.size > 0;
	}
	if (on_stderr + on_stdout == 0)
		return;

	enum source best_stream = on_stderr > 0 ? SOURCE_STDERR : SOURCE_STDOUT;
	enum choice best_choice =
		is_mostly_labelled(&rejections, best_stream) ? LABELLED_LINE : FIRST_LINE;
	draft(study, &rejections, best_stream, best_choice, false);
	struct variety best = measure(study, &rejections);
	static const enum source streams[] = { SOURCE_STDERR, SOURCE_STDOUT };
	for (size_t i = on_stderr > 0 ? 0 : 1; i < 2; i++) {
		for (enum choice choice = FIRST_LINE; choice < CHOICE_COUNT; choice++) {
			if (!draft(study, &rejections, streams[i], choice, false))
				continue;
			struct variety variety = measure(study, &rejections);
			if (is_better(variety, best)) {
				best = variety;
				best_stream = streams[i];
				best_choice = choice;
			}
		}
	}
	study->has_words = best.has_words;
	study->has_messages = best.has_words || best.speaking * 2 >= rejections.count ||
	                      best_stream == SOURCE_STDERR;
	if (!study->has_messages) {
		study->parts[PART_MESSAGE].size = 0;
		buffer_append_format(
			&study->parts[PART_MESSAGE],
			"\n# What it prints is not about errors.\nmessage-stream = none\n");
		study_redraft(study);
		return;
	}
	/* A warning that comes first, as about a missing last line break, would hide the error. */
	draft(study, &rejections, best_stream, best_choice, true);
	struct variety unwarned = measure(study, &rejections);
	if (unwarned.digest != best.digest && unwarned.speaking >= best.speaking &&
	    unwarned.shapes >= best.shapes)
		return;
	draft(study, &rejections, best_stream, best_choice, false);
	if (best_choice == FIRST_LINE)
		prefer_marked_lines(study, &rejections, best_stream, best);
}

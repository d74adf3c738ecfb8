#include "adapters/judge/reader.h"

#include <stdlib.h>

#include "adapters/judge/expected.h"
#include "adapters/rules/message.h"
#include "adapters/rules/text.h"
#include "base/alloc.h"

/* Both caches are direct-mapped: a newcomer replaces whatever had its slot. */
#define CACHE_SLOTS 4096
#define MAX_CACHED_ECHO_BYTES 44
#define MAX_SKIPPED_WARNINGS 16

/* What the patterns found in one response. */
struct cached_rule {
	uint64_t key;
	uint32_t number;
	uint32_t line;
	uint16_t rule_index;
	bool has_echo;
	uint8_t echo_size;
	uint8_t echo[MAX_CACHED_ECHO_BYTES]; /* its start is enough to find it by */
};

/* One line of output, masked. */
struct cached_line {
	uint64_t key;
	size_t shape_count; /* when match was made: a newer shape may fit better */
	struct shape_match match;
	uint8_t size;
	uint8_t text[SHAPE_MAX_LINE_BYTES];
};

struct reader {
	struct adapter *adapter;
	const char *input_path;
	bool rules_read[SOURCE_COUNT];
	struct pattern_list default_expected;
	struct buffer masked[SOURCE_COUNT];
	struct cached_rule rules[CACHE_SLOTS];
	struct cached_line lines[CACHE_SLOTS];
};

static const struct rule no_rule = { .outcome = OUTCOME_INCORRECT };

struct reader *reader_create(struct adapter *adapter, const char *input_path)
{
	struct reader *reader = alloc_zeroed(1, sizeof *reader);
	reader->adapter = adapter;
	reader->input_path = input_path;
	for (size_t i = 0; i < adapter->rule_count; i++)
		for (size_t source = 0; source < SOURCE_COUNT; source++)
			reader->rules_read[source] |= adapter->rules[i].patterns[source] ||
			                              adapter->rules[i].vetoes[source];
	return reader;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	for (size_t source = 0; source < SOURCE_COUNT; source++)
		buffer_finish(&reader->masked[source]);
	pattern_list_finish(&reader->default_expected);
	free(reader);
}

static struct bytes mask(struct reader *reader, enum source source, struct bytes text)
{
	message_mask(&reader->adapter->message, reader->input_path, text, &reader->masked[source]);
	return buffer_view(&reader->masked[source]);
}

static struct cached_line *cache_line(struct reader *reader, struct bytes line, int status)
{
	uint64_t key = bytes_hash(line, (uint64_t)status) | 1;
	struct cached_line *cached = &reader->lines[(key >> 1) % CACHE_SLOTS];
	if (cached->key == key)
		return cached;
	struct bytes masked = mask(reader, SOURCE_MESSAGE, line);
	cached->key = key;
	cached->match.shape = NULL;
	cached->size = (uint8_t)size_min(masked.size, SHAPE_MAX_LINE_BYTES);
	if (cached->size > 0)
		memcpy(cached->text, masked.data, cached->size);
	return cached;
}

static struct bytes text_of(const struct cached_line *line)
{
	return (struct bytes){ line->text, line->size };
}

/* A line that also comes with accepted inputs is a warning or a banner, not the error. */
static bool is_warning(struct reader *reader, struct bytes line, struct bytes input)
{
	struct shape_match match;
	return shapes_has_words(reader->adapter->shapes, SHAPE_GROUP_ACCEPTED) &&
	       shapes_find(reader->adapter->shapes, SHAPE_GROUP_ACCEPTED,
	                   mask(reader, SOURCE_MESSAGE, line), input, &match);
}

static struct bytes find_message(struct reader *reader, struct bytes input, struct bytes output)
{
	const struct message_format *format = &reader->adapter->message;
	struct bytes line, next;
	if (format->filter && message_find_filtered(format, output, &line))
		return line;
	message_next(format, &output, &line);
	for (size_t skipped = 0; skipped < MAX_SKIPPED_WARNINGS && output.size > 0; skipped++) {
		if (!is_warning(reader, line, input) || !message_next(format, &output, &next))
			break;
		line = next;
	}
	return line;
}

static bool fits_ending(const struct rule *rule, const struct observation *observation)
{
	return !rule->excludes_status[observation->code & (STATUS_COUNT - 1)] &&
	       !(rule->needs_silence[SOURCE_STDOUT] && observation->out.size > 0) &&
	       !(rule->needs_silence[SOURCE_STDERR] && observation->err.size > 0);
}

static bool has_patterns(const struct rule *rule)
{
	return rule->patterns[SOURCE_STDOUT] || rule->patterns[SOURCE_STDERR] ||
	       rule->patterns[SOURCE_MESSAGE] || rule->vetoes[SOURCE_STDOUT] ||
	       rule->vetoes[SOURCE_STDERR];
}

static bool fits_texts(const struct rule *rule, const struct bytes *texts)
{
	for (size_t source = 0; source < SOURCE_COUNT; source++) {
		struct pattern *wanted = rule->patterns[source], *veto = rule->vetoes[source];
		if (wanted && !pattern_find(wanted, texts[source], 0))
			return false;
		if (veto && (pattern_find(veto, texts[source], 0) || pattern_gave_up(veto)))
			return false;
	}
	return true;
}

static void take_groups(const struct pattern *pattern, enum position_kind kind,
                        struct cached_rule *found)
{
	struct bytes group;
	if (pattern_group(pattern, "line", &group))
		text_to_number(group, &found->line);
	if (kind == POSITION_OFFSET || kind == POSITION_COLUMN) {
		if (pattern_group(pattern, kind == POSITION_OFFSET ? "offset" : "column", &group))
			text_to_offset(group, &found->number);
	} else if (pattern_group(pattern, kind == POSITION_REST ? "rest" : "token", &group)) {
		found->has_echo = true;
		found->echo_size = (uint8_t)size_min(group.size, MAX_CACHED_ECHO_BYTES);
		memcpy(found->echo, group.data, found->echo_size);
	}
}

static void match_patterns(struct reader *reader, const struct observation *observation,
                           struct bytes *texts, struct cached_rule *found)
{
	for (enum source source = 0; source < SOURCE_COUNT; source++)
		if (reader->rules_read[source])
			texts[source] = mask(reader, source, texts[source]);
	for (; found->rule_index < reader->adapter->rule_count; found->rule_index++) {
		const struct rule *rule = &reader->adapter->rules[found->rule_index];
		if (!fits_ending(rule, observation) || !fits_texts(rule, texts))
			continue;
		for (size_t source = 0; source < SOURCE_COUNT; source++)
			if (rule->patterns[source] && rule->position.kind != POSITION_NONE)
				take_groups(rule->patterns[source], rule->position.kind, found);
		return;
	}
}

/* Matches the rules from first on, of which the first needs its patterns. */
static const struct cached_rule *cache_rule(struct reader *reader, size_t first,
                                            const struct observation *observation,
                                            struct bytes message)
{
	struct bytes texts[SOURCE_COUNT] = { observation->out, observation->err, message };
	uint64_t key = (uint64_t)observation->code * 4 + (observation->out.size > 0 ? 2 : 0) +
	               (observation->err.size > 0);
	for (size_t source = 0; source < SOURCE_COUNT; source++)
		if (reader->rules_read[source])
			key = bytes_hash(texts[source], key);
	struct cached_rule *cached = &reader->rules[key % CACHE_SLOTS];
	if (cached->key != (key | 1)) {
		*cached = (struct cached_rule){ .key = key | 1,
			                        .number = PLACE_ABSENT,
			                        .line = PLACE_ABSENT,
			                        .rule_index = (uint16_t)first };
		match_patterns(reader, observation, texts, cached);
	}
	return cached;
}

static void find_rule(struct reader *reader, const struct observation *observation,
                      struct bytes message, struct reading *reading)
{
	const struct adapter *adapter = reader->adapter;
	size_t index = 0;
	while (index < adapter->rule_count && !fits_ending(&adapter->rules[index], observation))
		index++;
	reading->place = (struct place){ .number = PLACE_ABSENT, .line = PLACE_ABSENT };
	if (index < adapter->rule_count && has_patterns(&adapter->rules[index])) {
		const struct cached_rule *found = cache_rule(reader, index, observation, message);
		index = found->rule_index;
		reading->place.number = found->number;
		reading->place.line = found->line;
		if (found->has_echo)
			reading->place.text = (struct bytes){ found->echo, found->echo_size };
	}
	reading->rule = index < adapter->rule_count ? &adapter->rules[index] : &no_rule;
}

static struct cached_line *read_response(struct reader *reader, struct bytes input,
                                         const struct observation *observation,
                                         struct reading *reading)
{
	struct bytes output = message_output(&reader->adapter->message, observation);
	struct bytes message = find_message(reader, input, output);
	find_rule(reader, observation, message, reading);
	if (reading->rule->position.kind == POSITION_STATUS)
		reading->place.number = (uint32_t)observation->code;
	else if (reading->rule->position.kind == POSITION_CARET)
		reading->place.text = output;

	/* What an accepted input prints on standard output is its own: an echo, or a result. */
	if (reading->rule->outcome == OUTCOME_COMPLETE && output.data != observation->err.data)
		message.size = 0;
	struct cached_line *line = cache_line(reader, message, observation->code);
	reading->message = text_of(line);
	return line;
}

void reader_read(struct reader *reader, struct bytes input, const struct observation *observation,
                 struct reading *reading)
{
	read_response(reader, input, observation, reading);
	reading->match = (struct shape_match){ 0 };
}

bool reader_accepts(struct reader *reader, struct bytes input,
                    const struct observation *observation)
{
	if (observation->end != RUN_EXITED)
		return false;
	struct reading reading;
	read_response(reader, input, observation, &reading);
	return reading.rule->outcome == OUTCOME_COMPLETE;
}

bool reader_finds(struct reader *reader, const struct observation *observation, struct bytes text)
{
	struct bytes output = message_output(&reader->adapter->message, observation);
	return bytes_contain(mask(reader, SOURCE_MESSAGE, output), text);
}

static unsigned group_of(const struct rule *rule, const struct observation *observation)
{
	if (rule->outcome == OUTCOME_COMPLETE)
		return SHAPE_GROUP_ACCEPTED;
	/* A target that counts from the end does so to fit the number in its status. */
	if (rule->position.kind == POSITION_STATUS || rule->position.from_end)
		return SHAPE_GROUP_ANY_STATUS;
	return (unsigned)observation->code & (STATUS_COUNT - 1);
}

/* Without a group to say where the echo is, it is the last one in the message. One from the line
 * that the message names comes first: the others may name the section or the file. */
static struct bytes choose_echo(const struct reading *reading, struct bytes input)
{
	const struct shape_match *match = &reading->match;
	const struct shape_echo *last = &match->echoes[match->echo_count - 1];
	for (size_t i = match->echo_count; match->echo_count > 1 && i-- > 0;) {
		struct bytes echo =
			bytes_slice(reading->message, match->echoes[i].start, match->echoes[i].end);
		if (bytes_contain(position_line(&reading->rule->position, &reading->place, input),
		                  echo))
			return echo;
	}
	return bytes_slice(reading->message, last->start, last->end);
}

void reader_classify(struct reader *reader, struct bytes input,
                     const struct observation *observation, struct reading *reading)
{
	struct cached_line *line = read_response(reader, input, observation, reading);
	struct shapes *shapes = reader->adapter->shapes;
	unsigned group = group_of(reading->rule, observation);
	struct shape_match *match = &line->match;
	if (!match->shape || match->shape->group != group ||
	    (match->echo_count > 0 && (line->shape_count != shapes_count(shapes) ||
	                               !shape_match_fits(match, reading->message, input)))) {
		shapes_classify(shapes, group, reading->message, input, match);
		line->shape_count = shapes_count(shapes);
	}
	reading->match = *match;

	enum position_kind kind = reading->rule->position.kind;
	if ((kind == POSITION_TOKEN || kind == POSITION_REST) && !reading->place.text.data &&
	    match->echo_count > 0)
		reading->place.text = choose_echo(reading, input);
}

const struct bytes_list *reader_expected(struct reader *reader, struct shape *shape)
{
	if (shape->expected_known)
		return &shape->expected;
	const struct pattern_list *patterns = &reader->adapter->expected;
	if (patterns->count == 0) {
		if (reader->default_expected.count == 0)
			expected_add_defaults(&reader->default_expected);
		patterns = &reader->default_expected;
	}
	expected_extract(patterns, bytes_of_string(shape->text), &shape->expected);
	shape->expected_known = true;
	return &shape->expected;
}

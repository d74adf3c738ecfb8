/* rule_file.c: read the text of an adapter. */
#include <stdlib.h>

#include "adapters/rules/adapter.h"
#include "adapters/rules/learned.h"
#include "adapters/rules/rules.h"
#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/escape.h"

#define MAX_LINE_BYTES 4096
#define MAX_PATTERNS 64

enum section {
	SECTION_SETTINGS,
	SECTION_RULE,
	SECTION_LEARNED,
};

struct parser {
	struct adapter *adapter;
	struct error *err;
	enum section section;
	struct rule *rule;         /* the one being read */
	struct evidence *evidence; /* likewise */
	size_t line_number;
	size_t rule_line_number;
	uint32_t keys_seen; /* in this section, a bit for each row of keys */
	bool has_format;
	struct buffer text; /* for unquoted values */
};

/* In the order of their enums. */
static const char *const outcome_names[] = { "complete", "incomplete", "incorrect",
	                                     "rejected", "crash",      NULL };
static const char *const position_names[] = { "none",  "offset", "column", "line", "caret",
	                                      "token", "rest",   "status", NULL };
static const char *const stream_names[] = { "stdout", "stderr", NULL };
static const char *const test_names[] = { "position", "junk", "reading", "none", NULL };

/* Fails with: what 'text'; advice. */
static bool complain(struct parser *parser, const char *what, struct bytes text, const char *advice)
{
	struct buffer shown = { 0 };
	escape_for_display(&shown, text, 40);
	error_set(parser->err, 0, "%s '%s'; %s", what, buffer_string(&shown), advice);
	buffer_finish(&shown);
	return false;
}

static bool choose(struct parser *parser, struct bytes word, const char *const *names,
                   unsigned *choice)
{
	for (*choice = 0; names[*choice]; ++*choice)
		if (text_is(word, names[*choice]))
			return true;
	struct buffer advice = { 0 };
	for (size_t i = 0; names[i]; i++)
		buffer_append_format(&advice, "%s%s", i ? ", " : "use one of: ", names[i]);
	complain(parser, "unknown word", word, buffer_string(&advice));
	buffer_finish(&advice);
	return false;
}

static bool choose_flag(struct parser *parser, struct bytes word, const char *off, const char *on,
                        bool *flag)
{
	unsigned choice;
	if (!choose(parser, word, (const char *const[]){ off, on, NULL }, &choice))
		return false;
	*flag = choice == 1;
	return true;
}

static bool read_number(struct parser *parser, struct bytes value, uint32_t *number)
{
	return text_to_number(value, number) ||
	       complain(parser, "unreadable number", value, "use decimal digits");
}

static bool read_pattern(struct parser *parser, struct bytes value, struct pattern **pattern)
{
	*pattern = pattern_create(value, parser->err);
	return *pattern != NULL;
}

static bool add_pattern(struct parser *parser, struct bytes value, struct pattern_list *list)
{
	if (list->count == MAX_PATTERNS)
		return fail(parser->err, "this key may be given at most %d times", MAX_PATTERNS);
	return pattern_list_add(list, value, parser->err);
}

static bool add_string(struct parser *parser, struct bytes value, struct bytes_list *list)
{
	parser->text.size = 0;
	if (!text_unquote(&parser->text, value, parser->err))
		return false;
	if (parser->text.size == 0)
		return fail(parser->err, "the text is empty; fill it in or remove the line");
	bytes_list_add(list, buffer_view(&parser->text));
	return true;
}

static bool set_format(struct parser *parser, struct bytes value)
{
	uint32_t format;
	if (!read_number(parser, value, &format))
		return false;
	parser->has_format = true;
	return format == ADAPTER_FORMAT ||
	       fail(parser->err, "this bfuzz reads format %d, not %u; use the bfuzz that wrote it",
	            ADAPTER_FORMAT, format);
}

static bool set_prefix(struct parser *parser, struct bytes value)
{
	return text_unquote(&parser->adapter->prefix, value, parser->err);
}

static bool set_suffix(struct parser *parser, struct bytes value)
{
	return text_unquote(&parser->adapter->suffix, value, parser->err);
}

static bool add_token(struct parser *parser, struct bytes value)
{
	return add_string(parser, value, &parser->adapter->tokens);
}

static bool set_message_stream(struct parser *parser, struct bytes value)
{
	unsigned choice;
	if (!choose(parser, value, (const char *const[]){ "stdout", "stderr", "none", NULL },
	            &choice))
		return false;
	parser->adapter->message.is_absent = choice > SOURCE_STDERR;
	if (choice <= SOURCE_STDERR)
		parser->adapter->message.stream = (enum source)choice;
	return true;
}

static bool set_message_line(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "first", "last", &parser->adapter->message.last_line);
}

static bool set_message_filter(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->adapter->message.filter);
}

static bool add_noise(struct parser *parser, struct bytes value)
{
	return add_pattern(parser, value, &parser->adapter->message.noise);
}

static bool add_expected(struct parser *parser, struct bytes value)
{
	return add_pattern(parser, value, &parser->adapter->expected);
}

static bool set_test(struct parser *parser, struct bytes value)
{
	unsigned choice;
	if (!choose(parser, value, test_names, &choice))
		return false;
	parser->adapter->test = (enum rejection_test)choice;
	return true;
}

static bool add_junk(struct parser *parser, struct bytes value)
{
	if (parser->adapter->junk.count == ADAPTER_MAX_JUNK)
		return fail(parser->err, "junk may be given at most %d times", ADAPTER_MAX_JUNK);
	return add_string(parser, value, &parser->adapter->junk);
}

static bool set_long_junk(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "no", "yes", &parser->adapter->long_junk);
}

static bool set_waiting(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "hang", "accept", &parser->adapter->accepts_waiting);
}

static bool set_padding(struct parser *parser, struct bytes value)
{
	return read_number(parser, value, &parser->adapter->padding) &&
	       (parser->adapter->padding <= ADAPTER_MAX_PADDING ||
	        fail(parser->err, "padding may be at most %d", ADAPTER_MAX_PADDING));
}

static bool read_status_range(struct bytes range, uint32_t *low, uint32_t *high)
{
	size_t dash = text_find(range, bytes_of_string("-"));
	bool single = dash == TEXT_NOT_FOUND;
	struct bytes first = single ? range : bytes_slice(range, 0, dash);
	struct bytes last = single ? range : bytes_slice(range, dash + 1, range.size);
	return text_to_number(text_trim(first), low) && text_to_number(text_trim(last), high) &&
	       *low <= *high && *high < STATUS_COUNT;
}

static bool set_status(struct parser *parser, struct bytes value)
{
	bool *excluded = parser->rule->excludes_status;
	memset(excluded, true, STATUS_COUNT);
	for (struct bytes rest = value, range; text_split(&rest, ',', &range);) {
		uint32_t low, high;
		if (!read_status_range(range, &low, &high))
			return complain(parser, "unreadable statuses", value,
			                "list numbers from 0 to 255, as in '1, 3-5'");
		memset(excluded + low, false, high - low + 1);
	}
	return true;
}

static bool set_silent(struct parser *parser, struct bytes value)
{
	for (struct bytes name; text_split(&value, ',', &name);) {
		unsigned stream;
		if (!choose(parser, text_trim(name), stream_names, &stream))
			return false;
		parser->rule->needs_silence[stream] = true;
	}
	return true;
}

static bool set_stdout(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->rule->patterns[SOURCE_STDOUT]);
}

static bool set_stderr(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->rule->patterns[SOURCE_STDERR]);
}

static bool set_stdout_lacks(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->rule->vetoes[SOURCE_STDOUT]);
}

static bool set_stderr_lacks(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->rule->vetoes[SOURCE_STDERR]);
}

static bool set_message(struct parser *parser, struct bytes value)
{
	return read_pattern(parser, value, &parser->rule->patterns[SOURCE_MESSAGE]);
}

static bool set_position(struct parser *parser, struct bytes value)
{
	unsigned choice;
	if (!choose(parser, value, position_names, &choice))
		return false;
	parser->rule->position.kind = (enum position_kind)choice;
	return true;
}

static bool set_base(struct parser *parser, struct bytes value)
{
	return read_number(parser, value, &parser->rule->position.base);
}

static bool set_line_base(struct parser *parser, struct bytes value)
{
	return read_number(parser, value, &parser->rule->position.line_base);
}

static bool set_tab_width(struct parser *parser, struct bytes value)
{
	return read_number(parser, value, &parser->rule->position.tab_width);
}

static bool set_from(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "start", "end", &parser->rule->position.from_end);
}

static bool set_unit(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "bytes", "characters",
	                   &parser->rule->position.in_characters);
}

static bool set_points_at(struct parser *parser, struct bytes value)
{
	return choose_flag(parser, value, "error", "previous-token", &parser->rule->position.lags);
}

static const struct key {
	const char *name;
	bool (*read)(struct parser *parser, struct bytes value);
	enum section section;
	bool repeats;
} keys[] = {
	{ "format", set_format, SECTION_SETTINGS, false },
	{ "prefix", set_prefix, SECTION_SETTINGS, false },
	{ "suffix", set_suffix, SECTION_SETTINGS, false },
	{ "token", add_token, SECTION_SETTINGS, true },
	{ "message-stream", set_message_stream, SECTION_SETTINGS, false },
	{ "message-line", set_message_line, SECTION_SETTINGS, false },
	{ "message-filter", set_message_filter, SECTION_SETTINGS, false },
	{ "noise", add_noise, SECTION_SETTINGS, true },
	{ "expected", add_expected, SECTION_SETTINGS, true },
	{ "test", set_test, SECTION_SETTINGS, false },
	{ "junk", add_junk, SECTION_SETTINGS, true },
	{ "long-junk", set_long_junk, SECTION_SETTINGS, false },
	{ "padding", set_padding, SECTION_SETTINGS, false },
	{ "waiting", set_waiting, SECTION_SETTINGS, false },
	{ "status", set_status, SECTION_RULE, false },
	{ "silent", set_silent, SECTION_RULE, false },
	{ "stdout", set_stdout, SECTION_RULE, false },
	{ "stderr", set_stderr, SECTION_RULE, false },
	{ "stdout-lacks", set_stdout_lacks, SECTION_RULE, false },
	{ "stderr-lacks", set_stderr_lacks, SECTION_RULE, false },
	{ "message", set_message, SECTION_RULE, false },
	{ "position", set_position, SECTION_RULE, false },
	{ "base", set_base, SECTION_RULE, false },
	{ "line-base", set_line_base, SECTION_RULE, false },
	{ "from", set_from, SECTION_RULE, false },
	{ "unit", set_unit, SECTION_RULE, false },
	{ "tab-width", set_tab_width, SECTION_RULE, false },
	{ "points-at", set_points_at, SECTION_RULE, false },
};

static bool refuse_key(struct parser *parser, struct bytes name)
{
	struct buffer advice = { 0 };
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (keys[i].section == parser->section)
			buffer_append_format(
				&advice, "%s%s",
				advice.size ? ", " : "this part of the file takes: ", keys[i].name);
	complain(parser, "unknown or misplaced key", name, buffer_string(&advice));
	buffer_finish(&advice);
	return false;
}

static bool read_setting(struct parser *parser, struct bytes line)
{
	size_t equals = text_find(line, bytes_of_string("="));
	if (equals == TEXT_NOT_FOUND)
		return complain(parser, "unreadable line", line,
		                "write 'key = value', '[verdict]' or '# comment'");
	struct bytes name = text_trim(bytes_slice(line, 0, equals));
	struct bytes value = text_trim(bytes_slice(line, equals + 1, line.size));
	if (parser->section == SECTION_LEARNED)
		return learned_read(parser->adapter->shapes, name, value, &parser->evidence,
		                    parser->err);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (keys[i].section != parser->section || !text_is(name, keys[i].name))
			continue;
		if (value.size == 0)
			return complain(parser, "no value for", name,
			                "give one or remove the line");
		if (!keys[i].repeats && parser->keys_seen & (1U << i))
			return complain(parser, "a second", name, "keep one of the two");
		parser->keys_seen |= 1U << i;
		return keys[i].read(parser, value);
	}
	return refuse_key(parser, name);
}

/* A number can only come from the group that bears its kind's name. */
static bool finish_rule(struct parser *parser)
{
	const struct rule *rule = parser->rule;
	parser->rule = NULL;
	if (!rule)
		return true;
	enum position_kind kind = rule->position.kind;
	if (kind != POSITION_OFFSET && kind != POSITION_COLUMN && kind != POSITION_LINE)
		return true;
	const char *group = position_names[kind];
	for (size_t source = 0; source < SOURCE_COUNT; source++)
		if (rule->patterns[source] && pattern_has_group(rule->patterns[source], group))
			return true;
	parser->line_number = parser->rule_line_number;
	return fail(parser->err, "'position = %s' needs a pattern with the group (?<%s>\\d+)",
	            group, group);
}

static bool start_section(struct parser *parser, struct bytes line)
{
	if (!finish_rule(parser))
		return false;
	if (line.data[line.size - 1] != ']')
		return complain(parser, "unreadable heading", line, "end the line with ']'");
	struct bytes name = text_trim(bytes_slice(line, 1, line.size - 1));
	parser->keys_seen = 0;
	if (text_is(name, "learned")) {
		parser->section = SECTION_LEARNED;
		return true;
	}

	unsigned outcome;
	if (!choose(parser, name, outcome_names, &outcome))
		return false;
	struct adapter *adapter = parser->adapter;
	if (adapter->rule_count == ADAPTER_MAX_RULES)
		return fail(parser->err, "an adapter may have at most %d rules", ADAPTER_MAX_RULES);
	adapter->rules = alloc_resize(adapter->rules, adapter->rule_count + 1, sizeof(struct rule));
	parser->rule = &adapter->rules[adapter->rule_count++];
	*parser->rule = (struct rule){ .outcome = (enum outcome)outcome, .position.line_base = 1 };
	parser->rule_line_number = parser->line_number;
	parser->section = SECTION_RULE;
	return true;
}

static bool read_line(struct parser *parser, struct bytes line)
{
	if (line.size > MAX_LINE_BYTES)
		return fail(parser->err, "a line may have at most %d bytes", MAX_LINE_BYTES);
	if (line.size == 0 || line.data[0] == '#')
		return true;
	if (!parser->has_format && !text_is(bytes_slice(line, 0, size_min(line.size, 6)), "format"))
		return complain(parser, "found", line, "an adapter starts with 'format = 1'");
	return line.data[0] == '[' ? start_section(parser, line) : read_setting(parser, line);
}

static bool check_whole(struct parser *parser)
{
	const struct adapter *adapter = parser->adapter;
	if (adapter->test == TEST_JUNK && adapter->junk.count == 0)
		return fail(parser->err, "'test = junk' needs a line such as: junk = \" )\"");
	for (size_t i = 0; i < adapter->rule_count; i++)
		if (adapter->rules[i].outcome == OUTCOME_COMPLETE)
			return true;
	return fail(parser->err, "no rule accepts anything; add '[complete]' and 'status = 0'");
}

static bool read_lines(struct parser *parser, struct bytes text)
{
	uint8_t line_end = bytes_contain(text, bytes_of_string("\n")) ? '\n' : '\r';
	for (struct bytes line; text_split(&text, line_end, &line);) {
		parser->line_number++;
		line = text_trim(line);
		if (!read_line(parser, line))
			return false;
		if (parser->section == SECTION_LEARNED)
			continue;
		buffer_append(&parser->adapter->source, line);
		buffer_append_byte(&parser->adapter->source, '\n');
	}
	return finish_rule(parser) && check_whole(parser);
}

struct adapter *adapter_parse(struct bytes text, const char *origin, struct error *err)
{
	if (text_starts_with(text, bytes_of_string("\xff\xfe")) ||
	    text_starts_with(text, bytes_of_string("\xfe\xff"))) {
		error_set(err, 0, "%s:1: the file is in UTF-16; save it as UTF-8", origin);
		return NULL;
	}
	if (text_starts_with(text, bytes_of_string("\xef\xbb\xbf")))
		text = bytes_slice(text, 3, text.size);

	struct adapter *adapter = alloc_zeroed(1, sizeof *adapter);
	adapter->message.stream = SOURCE_STDERR;
	adapter->shapes = shapes_create();
	struct error cause;
	struct parser parser = { .adapter = adapter, .err = &cause };
	bool read = read_lines(&parser, text);
	buffer_finish(&parser.text);
	if (read)
		return adapter;
	error_set(err, 0, "%s:%zu: %s", origin, size_max(parser.line_number, 1), cause.message);
	adapter_destroy(adapter);
	return NULL;
}

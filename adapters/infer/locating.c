/* locating.c: find how the target says where an error is. A wrong byte is planted at known places,
 * and each way of reading the responses is scored by how often it finds that byte. */
#include <ctype.h>

#include "adapters/infer/study.h"
#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/ascii.h"
#include "base/rng.h"
#include "base/word.h"

#define MAX_PLANTS 96
#define LEAD_BYTES 3      /* of a lead that is found byte by byte */
#define MAX_LEAD_BYTES 40 /* of one that is cut from an accepted input */
#define MAX_NUMBERS 8
#define MAX_GAP_BYTES 24
#define MAX_PATTERNS 24
#define MIN_DISTINCT_HITS 3
#define FAR_PLACE 5
#define MAX_BASE 2
#define BEFORE_HEXADECIMAL "(?=0x)"

/* Where a lead is no valid start, the error comes before the plant, which counts neither way. */
static const char *const blank_leads[] = { "", "   ", "\n\n ", " \n      " };
static const char *const other_leads[] = {
	"[ ",
	"(( ",
	"{",
	"a = ",
	"<a>\n ",
	"1+",
	"((1 + ",
	"\"a\"",
	"1,\"ab\"",
	"\"abcde\"",
	"[\"\xc3\xa9\xc3\xa9\", ",
	"<a>\xc3\xa9\xc3\xa9",
	"a=\"\xc3\xa9\xc3\xa9\"+",
	"(\"\xc3\xa9\xc3\xa9\" ",
};
/* A token with spaces on both sides shows a position that names the token before the error. */
static const char *const indented_leads[] = { "  [ ",       "      [  ", "   ( ",
	                                      "       (  ", "    a ",    "     1  " };
/* What follows the wrong byte varies, to tell a position from a size. */
static const char *const wrong_tails[] = { "]  ", "\1    \n", ") ", "@      " };

static const char *const place_labels[] = { "offset", "pos",  "byte",   "index", "char ",
	                                    "= at ",  "line", "input>", NULL };

/* Ways to find one number. Of two that do equally well, the earlier is likelier to fit messages
 * that were not seen. */
enum {
	BY_PLACE_LABEL,
	BY_FRAME,
	BY_OTHER_LABEL,
	FINDER_KINDS
};

struct plants {
	const struct note *notes[MAX_PLANTS];
	size_t places[MAX_PLANTS];
	size_t count;
};

struct survey {
	struct study *study;
	struct plants plants;
	struct bytes_list pair_patterns;   /* each a rule's line, with a line and a column */
	struct bytes_list single_patterns; /* likewise, up to where a number starts */
	struct buffer best_rules;
	const char *best_name;
	size_t best_score;
	enum position_kind best_kind;
	uint32_t best_base;
	bool tries_lag;
	bool has_learned_lead; /* which is on one line, so that a near place will do */
	bool trusts_labels;    /* one place is then evidence enough */
};

static void plant(struct study *study, struct plants *plants, const char *lead, const char *tail)
{
	struct buffer head = { 0 };
	buffer_append(&head, study->opener);
	buffer_append(&head, bytes_of_string(lead));
	plants->places[plants->count] = head.size;
	plants->notes[plants->count++] = notebook_ask(&study->notebook, buffer_view(&head),
	                                              bytes_of_string(tail), RUN_PLAIN);
	buffer_finish(&head);
}

static void plant_after(struct study *study, struct plants *plants, struct bytes lead)
{
	static const char *const tails[] = { "\1", "\1\1\1", "\1      " };
	const char *tail = tails[plants->count % COUNT_OF(tails)];
	plants->places[plants->count] = lead.size;
	plants->notes[plants->count++] =
		notebook_ask(&study->notebook, lead, bytes_of_string(tail), RUN_PLAIN);
}

static void plant_usual(struct study *study, struct plants *plants)
{
	for (size_t i = 0; i < COUNT_OF(blank_leads); i++)
		for (size_t j = 0; j < COUNT_OF(wrong_tails); j++)
			plant(study, plants, blank_leads[i], wrong_tails[j]);
	for (size_t i = 0; i < COUNT_OF(other_leads); i++) {
		plant(study, plants, other_leads[i], wrong_tails[1]);
		plant(study, plants, other_leads[i],
		      other_leads[i][0] == '{' ? "] "
		      : i % 2                  ? "}       "
		                               : "}  ");
	}
	for (size_t i = 0; i < COUNT_OF(indented_leads); i++)
		plant(study, plants, indented_leads[i], wrong_tails[1 + i % 2 * 2]);
	for (size_t i = 0; i < study->openings.count; i++)
		for (size_t j = 1; j < COUNT_OF(wrong_tails) - 1; j++)
			plant(study, plants, (const char *)study->openings.items[i].data,
			      wrong_tails[j]);
}

static void run_plants(struct study *study, struct plants *plants)
{
	notebook_run(&study->notebook);
	size_t kept = 0;
	for (size_t i = 0; i < plants->count; i++) {
		if (!study_rejects(study, plants->notes[i]))
			continue;
		plants->notes[kept] = plants->notes[i];
		plants->places[kept++] = plants->places[i];
	}
	plants->count = kept;
}

static uint64_t hash_numbers(const struct study *study, const struct note *note)
{
	struct buffer masked = { 0 };
	struct bytes text = study_masked(study, note, study->adapter->message.stream, &masked);
	uint64_t hash = 0;
	for (size_t at = 0; at < text.size; at++)
		hash = is_digit(text.data[at]) ? mix_bits(hash + text.data[at]) : hash;
	buffer_finish(&masked);
	return hash;
}

/* Whether the output has a 0 or a 1 by itself, as it would for an error at the first byte. */
static bool may_name_first_byte(const struct study *study, const struct note *note)
{
	struct buffer masked = { 0 };
	struct bytes text = study_masked(study, note, study->adapter->message.stream, &masked);
	bool found = false;
	for (size_t at = 0; at < text.size; at++)
		found |= (text.data[at] == '0' || text.data[at] == '1') &&
		         word_boundary(text, at) == at && word_end(text, at) == at + 1;
	buffer_finish(&masked);
	return found;
}

/* Appends a byte after which a wrong one draws other numbers than it does after most. A digit comes
 * last, since it may just be echoed. */
static bool extend_lead(struct study *study, struct buffer *lead)
{
	const struct note *notes['~' - ' '];
	struct bytes tail = bytes_of_string(wrong_tails[1]);
	uint64_t usual = 0;
	buffer_append_byte(lead, 0);
	for (size_t i = 0; i < COUNT_OF(notes); i++) {
		lead->data[lead->size - 1] = (uint8_t)('!' + (i + '9' + 1 - '!') % COUNT_OF(notes));
		notes[i] = notebook_ask(&study->notebook, buffer_view(lead), tail, RUN_PLAIN);
	}
	notebook_run(&study->notebook);
	size_t margin = 0; /* of a majority vote */
	for (size_t i = 0; i < COUNT_OF(notes); i++) {
		usual = margin == 0 ? hash_numbers(study, notes[i]) : usual;
		margin = hash_numbers(study, notes[i]) == usual ? margin + 1 : margin - 1;
	}
	for (size_t i = 0; i < COUNT_OF(notes) && margin > 1; i++) {
		lead->data[lead->size - 1] = notes[i]->input.data[lead->size - 1];
		if (study_rejects(study, notes[i]) && hash_numbers(study, notes[i]) != usual)
			return true;
	}
	lead->size--;
	return false;
}

/* For a language in which none of the usual leads is a valid start: plants within the longest
 * accepted input, and within a start that the target's own numbers lead to. */
static void plant_in_learned_leads(struct study *study, struct plants *plants)
{
	struct buffer lead = { 0 };
	struct bytes longest = { 0 };
	for (size_t i = 0; i < study->probe_count; i++)
		if (study->probes[i].note->input.size > longest.size &&
		    study_accepts(study, study->probes[i].note))
			longest = study->probes[i].note->input;
	for (size_t size = 1; size <= size_min(longest.size, MAX_LEAD_BYTES); size += 1 + size / 4)
		plant_after(study, plants, bytes_slice(longest, 0, size));
	buffer_append(&lead, study->opener);
	bool is_hopeful = study->opener.size > 0 || may_name_first_byte(study, plants->notes[0]);
	for (size_t i = 0; is_hopeful && i < LEAD_BYTES && extend_lead(study, &lead); i++)
		plant_after(study, plants, buffer_view(&lead));
	buffer_finish(&lead);
}

static bool has_any(const char *pattern, const char *const *labels)
{
	for (; *labels; labels++)
		if (strcasestr(pattern, *labels))
			return true;
	return false;
}

static void add_once(struct bytes_list *list, struct buffer *item)
{
	bool is_known = list->count == MAX_PATTERNS;
	for (size_t i = 0; i < list->count; i++)
		is_known |= bytes_equal(list->items[i], buffer_view(item));
	if (!is_known)
		bytes_list_add(list, buffer_view(item));
	item->size = 0;
}

/* The word or number before text[start] on its line, with what lies between. */
static void append_label(struct buffer *pattern, struct bytes text, size_t start)
{
	size_t from = start;
	while (from > 0 && start - from < 4 && text.data[from - 1] != '\n' &&
	       !is_word_byte(text.data[from - 1]))
		from--;
	while (from > 0 && start - from < MAX_GAP_BYTES && is_word_byte(text.data[from - 1]))
		from--;
	if (from == start || !is_word_byte(text.data[from]))
		buffer_append_format(pattern, "%s",
		                     from == 0 || text.data[from - 1] == '\n' ? "^" : "");
	append_text_pattern(pattern, bytes_slice(text, from, start));
}

/* For a number that follows a different word in each message: the marks on both sides of it. */
static void append_frame(struct buffer *pattern, struct bytes text, size_t start, size_t end)
{
	size_t after = end;
	while (after < text.size && after - end < 2 && !is_word_byte(text.data[after]) &&
	       text.data[after] != '\n')
		after++;
	if (start == 0 || text.data[start - 1] == '\n')
		buffer_append_byte(pattern, '^');
	else
		buffer_append_format(pattern, text.data[start - 1] == ' ' ? "\\s" : "\\W");
	buffer_append_format(pattern, "(?=\\d+");
	append_text_pattern(pattern, bytes_slice(text, end, after));
	buffer_append_format(pattern, after == text.size || text.data[after] == '\n' ? "$)" : ")");
}

static void add_pair(struct survey *survey, const char *key, struct bytes gap)
{
	static const char *const orders[][2] = { { "line", "column" }, { "column", "line" } };
	struct buffer pattern = { 0 };
	for (size_t i = 0; i < COUNT_OF(orders); i++) {
		buffer_append_format(&pattern, "%s = (?<%s>\\d+)", key, orders[i][0]);
		append_text_pattern(&pattern, gap);
		buffer_append_format(&pattern, "(?<%s>\\d+)", orders[i][1]);
		add_once(&survey->pair_patterns, &pattern);
	}
	buffer_finish(&pattern);
}

/* Whether a word of some length holds only hexadecimal digits, and not only decimal ones. */
static bool is_hexadecimal(struct bytes word)
{
	size_t letters = 0, others = 0;
	for (size_t i = 0; i < word.size; i++) {
		letters += is_letter(word.data[i]);
		others += !isxdigit(word.data[i]) && !(i == 1 && word.data[i] == 'x');
	}
	return word.size >= 4 && letters > 0 && others == 0;
}

/* Whether a word is 0x and a number that is small enough for the place of a plant. */
static bool is_hexadecimal_offset(struct bytes word)
{
	uint32_t value;
	return word.size > 2 && word.data[1] == 'x' && text_to_offset(word, &value) &&
	       value <= UINT8_MAX;
}

static void collect_patterns(struct survey *survey, const char *key, struct bytes text,
                             struct bytes_list *finders)
{
	struct buffer pattern = { 0 };
	size_t previous_end = 0;
	for (size_t start = 0, found = 0; start < text.size && found < MAX_NUMBERS; start++) {
		if (!is_digit(text.data[start]))
			continue;
		struct bytes word =
			bytes_slice(text, word_boundary(text, start), word_end(text, start));
		if (word.data == text.data + start && is_hexadecimal_offset(word)) {
			buffer_append_format(&pattern, "%s = ", key);
			append_label(&pattern, text, start);
			buffer_append_format(&pattern, BEFORE_HEXADECIMAL);
			add_once(&finders[BY_PLACE_LABEL], &pattern);
			start += word.size;
			continue;
		}
		if (is_hexadecimal(word))
			continue;
		size_t end = start;
		while (end < text.size && is_digit(text.data[end]))
			end++;
		buffer_append_format(&pattern, "%s = ", key);
		append_label(&pattern, text, start);
		add_once(has_any(buffer_string(&pattern), place_labels) ? &finders[BY_PLACE_LABEL]
		                                                        : &finders[BY_OTHER_LABEL],
		         &pattern);
		buffer_append_format(&pattern, "%s = ", key);
		append_frame(&pattern, text, start, end);
		add_once(&finders[BY_FRAME], &pattern);
		if (found++ > 0 && start - previous_end <= MAX_GAP_BYTES)
			add_pair(survey, key, bytes_slice(text, previous_end, start));
		previous_end = start = end;
	}
	buffer_finish(&pattern);
}

/* From the message first, since a pattern for it is cheaper and is not misled by warnings. */
static void collect_all_patterns(struct survey *survey)
{
	struct study *study = survey->study;
	const struct plants *plants = &survey->plants;
	struct bytes_list finders[FINDER_KINDS] = { 0 };
	for (size_t i = 0; i < plants->count; i++) {
		struct reading reading;
		reader_read(study->reader, plants->notes[i]->input, &plants->notes[i]->response,
		            &reading);
		collect_patterns(survey, "message", reading.message, finders);
	}
	struct buffer masked = { 0 };
	enum source stream = study->adapter->message.stream;
	for (size_t i = 0; i < plants->count; i += 5) {
		struct bytes output = study_masked(study, plants->notes[i], stream, &masked);
		if (bytes_contain(text_trim(output), bytes_of_string("\n")))
			collect_patterns(survey, stream_name(stream), output, finders);
	}
	buffer_finish(&masked);
	for (size_t kind = 0; kind < FINDER_KINDS; kind++) {
		for (size_t i = 0; i < finders[kind].count; i++)
			bytes_list_add(&survey->single_patterns, finders[kind].items[i]);
		bytes_list_finish(&finders[kind]);
	}
}

static bool draft(struct study *study, struct bytes rules)
{
	study->parts[PART_POSITION].size = 0;
	buffer_append(&study->parts[PART_POSITION], rules);
	return study_redraft(study);
}

static struct reading read_plant(struct survey *survey, size_t i)
{
	const struct note *note = survey->plants.notes[i];
	struct reading reading;
	reader_classify(survey->study->reader, note->input, &note->response, &reading);
	return reading;
}

/* How many plants the draft finds, if it counts in this way; 0 if that may be chance. */
static size_t score(struct survey *survey, const struct position_format *format)
{
	const struct plants *plants = &survey->plants;
	size_t hits = 0, overshoots = 0;
	uint64_t places_hit = 0, tails_hit = 0, numbers_hit = 0;
	for (size_t i = 0; i < plants->count; i++) {
		struct reading reading = read_plant(survey, i);
		struct bytes input = plants->notes[i]->input;
		size_t index = position_index(format, &reading.place, input);
		/* A number past the end is something else, such as a checksum. */
		if (reading.place.number != PLACE_ABSENT &&
		    reading.place.number > input.size + MAX_BASE) {
			overshoots++;
			continue;
		}
		if (index == plants->places[i]) {
			hits++;
			numbers_hit |= UINT64_C(1) << reading.place.number % 64;
			/* Stepping on from a position that never moves would find plants too. */
			struct position_format named = *format;
			named.lags = false;
			places_hit |= UINT64_C(1) << position_index(&named, &reading.place, input);
			tails_hit |= index > 0 ? UINT64_C(1) << (input.size - index) : 0;
		}
		overshoots += index != VERDICT_NO_INDEX && index > plants->places[i] + 1;
	}
	if (survey->trusts_labels)
		return hits >= COUNT_OF(wrong_tails) && overshoots == 0 && !format->from_end ? hits
		                                                                             : 0;
	/* A line's number can pass for a small offset, and the input's size for any if the tail is
	 * fixed. So can a constant, if it is counted from the end. */
	bool is_echo = format->kind == POSITION_TOKEN || format->kind == POSITION_CARET;
	bool is_sound = __builtin_popcountll(places_hit) >= MIN_DISTINCT_HITS &&
	                (places_hit >> FAR_PLACE || survey->has_learned_lead) &&
	                (is_echo || (__builtin_popcountll(tails_hit) > 1 &&
	                             __builtin_popcountll(numbers_hit) >= MIN_DISTINCT_HITS)) &&
	                hits > overshoots;
	return is_sound ? hits : 0;
}

static void append_counting(struct buffer *rules, const struct position_format *format)
{
	if (format->base != 0)
		buffer_append_format(rules, "base = %u\n", format->base);
	if (format->line_base != 1)
		buffer_append_format(rules, "line-base = %u\n", format->line_base);
	if (format->from_end)
		buffer_append_format(rules, "from = end\n");
	if (format->in_characters)
		buffer_append_format(rules, "unit = characters\n");
	if (format->lags)
		buffer_append_format(rules, "points-at = previous-token\n");
}

/* A way of counting is a unit (2), a base (3) and, for a column, a line base or else a direction
 * (2). Tokens and carets need only the first ways. */
static unsigned count_ways(enum position_kind kind)
{
	if (kind == POSITION_TOKEN)
		return 1;
	return kind == POSITION_CARET ? 2 : 12;
}

static struct position_format way_of_counting(enum position_kind kind, unsigned way)
{
	bool is_column = kind == POSITION_COLUMN, is_unusual = way >= 6;
	return (struct position_format){ .kind = kind,
		                         .in_characters = way % 2,
		                         .base = way / 2 % 3,
		                         .line_base = is_column && is_unusual ? 0 : 1,
		                         .from_end = !is_column && is_unusual };
}

/* Scores one rule under each way of counting. Of equals, the first one tried stays. */
static void try_rule(struct survey *survey, const char *name, enum position_kind kind,
                     const char *conditions)
{
	struct buffer rule = { 0 };
	buffer_append_format(&rule, "\n# The position is %s.\n%s\n%s", name,
	                     study_last_heading(survey->study), conditions);

	unsigned ways = draft(survey->study, buffer_view(&rule)) ? count_ways(kind) : 0;

	for (unsigned way = 0; way < ways; way++) {
		struct position_format format = way_of_counting(kind, way);
		format.lags = survey->tries_lag;
		size_t hits = score(survey, &format);
		/* Some errors are noticed a byte late. An index that is late loses less than an
		 * early one. */
		if (hits <=
		    survey->best_score *
		            (survey->best_kind == kind && survey->best_base < format.base ? 3 : 1))
			continue;
		survey->best_base = format.base;
		survey->best_score = hits;
		survey->best_name = name;
		survey->best_kind = kind;
		survey->best_rules.size = 0;
		buffer_append(&survey->best_rules, buffer_view(&rule));
		append_counting(&survey->best_rules, &format);
	}
	buffer_finish(&rule);
}

static void try_numbers(struct survey *survey)
{
	static const char *const offset_labels[] = { "offset", "pos",   "byte", "index",
		                                     "char ",  "= at ", NULL };
	static const char *const column_labels[] = { "):(", " col", NULL };
	struct buffer conditions = { 0 };
	for (size_t i = 0; i < survey->single_patterns.count; i++) {
		const char *label = (const char *)survey->single_patterns.items[i].data;
		conditions.size = 0;
		bool is_hexadecimal = text_ends_with(survey->single_patterns.items[i],
		                                     bytes_of_string(BEFORE_HEXADECIMAL));
		buffer_append_format(&conditions, "%s(?<offset>%s+)\nposition = offset\n", label,
		                     is_hexadecimal ? "\\w" : "\\d");
		if (!survey->trusts_labels || has_any(label, offset_labels))
			try_rule(survey, "an offset", POSITION_OFFSET, buffer_string(&conditions));
	}
	for (size_t i = 0; i < survey->pair_patterns.count; i++) {
		const char *pair = (const char *)survey->pair_patterns.items[i].data;
		conditions.size = 0;
		buffer_append_format(&conditions, "%s\nposition = column\n", pair);
		if (!survey->trusts_labels || has_any(pair, column_labels))
			try_rule(survey, "a line and column", POSITION_COLUMN,
			         buffer_string(&conditions));
	}
	buffer_finish(&conditions);
}

static void try_status(struct survey *survey)
{
	try_rule(survey, "the exit status", POSITION_STATUS, "position = status\n");
	/* Status 1 may be a failure of another kind. */
	try_rule(survey, "the exit status", POSITION_STATUS, "status = 2-255\nposition = status\n");
}

/* Sets condition to the rule's line that finds the line's number, or leaves it empty. */
static void find_line_number(struct survey *survey, struct buffer *condition)
{
	const struct plants *plants = &survey->plants;
	struct buffer rule = { 0 };
	size_t best = 0;
	for (size_t i = 0; i < survey->single_patterns.count; i++) {
		const char *label = (const char *)survey->single_patterns.items[i].data;
		rule.size = 0;
		buffer_append_format(&rule, "[rejected]\nposition = line\n%s(?<line>\\d+)\n",
		                     label);
		if (!draft(survey->study, buffer_view(&rule)))
			continue;
		size_t hits = 0, later_hits = 0;
		for (size_t j = 0; j < plants->count; j++) {
			uint32_t line = 1;
			for (size_t at = 0; at < plants->places[j]; at++)
				line += plants->notes[j]->input.data[at] == '\n';
			bool is_hit = read_plant(survey, j).place.line == line;
			hits += is_hit;
			later_hits += is_hit && line > 1;
		}
		if (later_hits >= 2 && hits * 2 > plants->count && hits > best) {
			best = hits;
			condition->size = 0;
			buffer_append_format(condition, "%s(?<line>\\d+)\n", label);
		}
	}
	buffer_finish(&rule);
}

/* An echo can occur more than once in an input, so it is the last resort. */
static void try_echo_or_line(struct survey *survey)
{
	struct buffer conditions = { 0 };
	find_line_number(survey, &conditions);
	size_t line_size = conditions.size;
	buffer_append_format(&conditions, "position = token\n");
	try_rule(survey, "an echoed token", POSITION_TOKEN, buffer_string(&conditions));
	const char *heading = study_last_heading(survey->study);
	if (line_size > 0 && survey->best_score > 0)
		buffer_append_format(&survey->best_rules, "\n%s\nposition = token\n", heading);
	else if (line_size > 0)
		buffer_append_format(&survey->best_rules,
		                     "\n# It names only the line.\n%s\n%.*sposition = line\n",
		                     heading, (int)line_size, buffer_string(&conditions));
	buffer_finish(&conditions);
}

/* Some targets count columns as a terminal shows them. */
static void measure_tab(struct survey *survey)
{
	struct plants *plants = &survey->plants;
	plants->count = 0;
	plant(survey->study, plants, "\n ", wrong_tails[1]);
	plant(survey->study, plants, "\n\t", wrong_tails[1]);
	notebook_run(&survey->study->notebook);
	draft(survey->study, buffer_view(&survey->best_rules));
	uint32_t after_space = read_plant(survey, 0).place.number;
	uint32_t width = read_plant(survey, 1).place.number - after_space + 1;
	if (after_space != PLACE_ABSENT && (width == 4 || width == 8))
		buffer_append_format(&survey->best_rules, "tab-width = %u\n", width);
}

void infer_position(struct study *study)
{
	struct survey survey = { .study = study };
	plant_usual(study, &survey.plants);
	run_plants(study, &survey.plants);
	collect_all_patterns(&survey);
	try_numbers(&survey);
	try_status(&survey);
	try_rule(&survey, "a caret", POSITION_CARET, "position = caret\n");
	if (survey.best_score == 0)
		try_echo_or_line(&survey);
	/* Last, since any error at a lead's first token looks like one at the token before a plant.
	 */
	survey.tries_lag = survey.best_score == 0;
	if (survey.tries_lag) {
		try_numbers(&survey);
		try_rule(&survey, "a caret", POSITION_CARET, "position = caret\n");
	}
	survey.tries_lag = false;
	survey.has_learned_lead = survey.best_score == 0 && survey.single_patterns.count > 0;
	if (survey.has_learned_lead) {
		plant_in_learned_leads(study, &survey.plants);
		run_plants(study, &survey.plants);
		try_numbers(&survey);
	}
	/* Where nothing may come before a fixed start, every error is at the first byte. */
	survey.trusts_labels = survey.best_rules.size == 0;
	if (survey.trusts_labels)
		try_numbers(&survey);
	if (survey.best_kind == POSITION_COLUMN)
		measure_tab(&survey);
	study->position_name = survey.best_name;
	draft(study, buffer_view(&survey.best_rules));
	buffer_finish(&survey.best_rules);
	bytes_list_finish(&survey.pair_patterns);
	bytes_list_finish(&survey.single_patterns);
}

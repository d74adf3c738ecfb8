#include "target/cause.h"

#include <bsd/string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/escape.h"
#include "base/text.h"
#include "target/panic.h"

enum {
	MAX_SHAPE_BYTES = 60,
	MAX_MESSAGE_BYTES = 80,
	MAX_PLACE_BYTES = 700,
	/* So many words start a message, before any can be an echo of the input. */
	OWN_WORDS = 2,
	/* With so many words in common, one that differs is a value that was printed. */
	WORDS_AROUND_A_VALUE = 4,
	LEAK_FRAMES = 2,
};

#define ASSERTION_MARK "Assertion `"
#define HANG_MARK "hang on input like `"
#define PLACE_MARK " at "
#define MESSAGE_MARK " \""
#define SCRATCH_ROOT_MARK "/bfuzz-"
#define SCRATCH_WORK_MARK "/work/"

static struct cause cause_from(struct buffer *text)
{
	struct cause cause;
	strlcpy(cause.text, buffer_string(text), sizeof cause.text);
	buffer_finish(text);
	return cause;
}

/* The position of needle in text, or text's size. */
static size_t find(struct bytes text, const char *needle)
{
	const uint8_t *at = text.size ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
	return at ? (size_t)(at - text.data) : text.size;
}

/* "SUMMARY: AddressSanitizer: heap-buffer-overflow /src/x.c:3 in f" gives the tool and the kind. */
static bool find_summary(struct bytes output, struct bytes *summary)
{
	static const char start[] = "SUMMARY: ";
	static const char tool_end[] = "Sanitizer: ";
	for (struct bytes line; text_next_line(&output, &line);) {
		if (line.size == 0 || find(line, start) != 0 || find(line, tool_end) == line.size)
			continue;
		size_t end = find(line, tool_end) + sizeof tool_end - 1;
		while (end < line.size && line.data[end] != ' ' && !is_digit(line.data[end]))
			end++;
		*summary = bytes_slice(line, sizeof start - 1, end);
		return true;
	}
	return false;
}

/* "x.c:3:7: runtime error: signed integer overflow: ..." gives the position in the source. */
static bool find_undefined_behaviour(struct bytes output, struct bytes *position)
{
	for (struct bytes line; text_next_line(&output, &line);) {
		size_t end = find(line, ": runtime error: ");
		if (end > 0 && end < line.size && is_digit(line.data[end - 1])) {
			*position = bytes_slice(line, 0, end);
			return true;
		}
	}
	return false;
}

/* "    #1 0x55d0 in parse x.c:3" or "    #1 0x55d0  (/bin/x+0x11b4) (BuildId: 5e)" gives what
 * follows the address. The first frames of the first leak that are outside the sanitizer name it.
 */
static bool find_leak(struct bytes output, struct buffer *place)
{
	size_t frames = 0;
	output = bytes_slice(output, find(output, "LeakSanitizer: detected memory leaks"),
	                     output.size);
	bool is_leak = output.size > 0;
	for (struct bytes line; frames < LEAK_FRAMES && text_next_line(&output, &line);) {
		if (frames > 0 && line.size == 0)
			break;
		size_t at = find(line, " 0x") + 1;
		if (at >= line.size || line.data[0] != '#' || find(line, "#0 ") == 0)
			continue;
		while (at < line.size && line.data[at] != ' ')
			at++;
		struct bytes frame = bytes_slice(line, at, size_max(at, find(line, " (BuildId")));
		while (frame.size && frame.data[0] == ' ')
			frame = bytes_slice(frame, 1, frame.size);
		if (find(frame, "/libc.so") < frame.size || find(frame, "in __") == 0)
			continue;
		buffer_append(place, bytes_of_string(frames++ ? SITE_CALLER : ""));
		buffer_append(place,
		              find(frame, "in ") == 0 ? bytes_slice(frame, 3, frame.size) : frame);
	}
	return is_leak;
}

static bool holds_word(struct bytes text, struct bytes word)
{
	for (size_t at = 0; at + word.size <= text.size; at++)
		if (memcmp(text.data + at, word.data, word.size) == 0 &&
		    (at == 0 || !is_letter(text.data[at - 1])) &&
		    (at + word.size == text.size || !is_letter(text.data[at + word.size])))
			return true;
	return false;
}

/* A failed assert quotes the program's source, which never varies. */
static bool append_assertion(struct buffer *text, struct bytes line)
{
	size_t end = find(line, "' failed.");
	if (find(line, ASSERTION_MARK) != 0 || end == line.size)
		return false;
	for (size_t i = 0; i <= size_min(end, MAX_MESSAGE_BYTES); i++) {
		uint8_t byte = line.data[i];
		buffer_append_byte(text, byte != '"' && text_is_printable(byte) ? byte : '\'');
	}
	return true;
}

static void append_shape(struct buffer *text, struct bytes line, struct bytes input)
{
	if (bytes_contain(input, line) || append_assertion(text, line))
		return;
	size_t start = text->size, words = 0;
	for (size_t at = 0, end; at < line.size && text->size - start < MAX_MESSAGE_BYTES;
	     at = end) {
		uint8_t first = line.data[at];
		for (end = at + 1;
		     is_word_byte(first) && end < line.size && is_word_byte(line.data[end]);)
			end++;
		struct bytes word = bytes_slice(line, at, end);
		if (first == '"' || first == '\'' || !text_is_printable(first) ||
		    (is_letter(first) && ++words > OWN_WORDS && holds_word(input, word)))
			break;
		buffer_append(text, is_digit(first) ? bytes_of_string("N") : word);
	}
	/* A sign or a bracket may belong to what was left out. */
	while (text->size > start && !is_word_byte(text->data[text->size - 1]))
		text->size--;
}

/* The last place where the text has the phrase, in either case; or nothing. */
static struct bytes find_phrase(struct bytes text, const char *lower_case)
{
	size_t size = strlen(lower_case);
	for (size_t end = text.size; end >= size; end--)
		if (to_lower(text.data[end - size]) == (uint8_t)lower_case[0] &&
		    strncasecmp((const char *)text.data + end - size, lower_case, size) == 0)
			return bytes_slice(text, end - size, end);
	return (struct bytes){ 0 };
}

static struct bytes find_any(struct bytes output, struct bytes input, const char *const *phrases,
                             size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct bytes found = find_phrase(output, phrases[i]);
		if (found.size && !find_phrase(input, phrases[i]).size)
			return found;
	}
	return (struct bytes){ 0 };
}

struct bytes cause_find_alarm(struct bytes output, struct bytes input)
{
	static const char *const alarms[] = {
		"assertion",
		"internal error",
		"internal compiler error",
		"segmentation fault",
		"panic:",
		"unreachable",
		"this is a bug",
		"please report",
		"not happen",
		"can't happen",
		"invariant",
		/* Perl dies of these as it does of anything else. */
		"illegal division by zero",
		"on an undefined value",
		"use an undefined value",
		"\"strict refs\"",
		"undefined subroutine",
		"can't locate object method",
	};
	return find_any(output, input, alarms, COUNT_OF(alarms));
}

static struct bytes last_line_of(struct bytes output)
{
	struct bytes last = { 0 };
	for (struct bytes line; text_next_line(&output, &line);)
		last = line.size ? line : last;
	return last;
}

/* What comes before an abort is often an ordinary warning, which must not name it. */
static struct bytes find_last_words(struct bytes output, struct bytes input)
{
	static const char *const last_words[] = { "(): ", "*** ", "double free", "corrupted ",
		                                  "fatal" };
	struct bytes line = last_line_of(output);
	if (!cause_find_alarm(line, input).size &&
	    !find_any(line, input, last_words, COUNT_OF(last_words)).size)
		return (struct bytes){ 0 };
	/* assert starts with names that the place gives already. */
	size_t start = find(line, "Assertion ");
	return start < line.size ? bytes_slice(line, start, line.size) : line;
}

/* The parts of a cause, before they are made printable. */
struct parts {
	struct buffer kind;
	struct bytes message;
	struct buffer place;
};

static void set_place(struct parts *parts, struct bytes place)
{
	parts->place.size = 0;
	buffer_append(&parts->place, place);
}

static bool describe_sanitizer_report(struct bytes output, struct parts *parts)
{
	struct bytes found;
	struct buffer leak = { 0 };
	if (find_undefined_behaviour(output, &found)) {
		buffer_append_format(&parts->kind, "undefined behaviour");
		set_place(parts, found);
	} else if (find_leak(output, &leak)) {
		buffer_append_format(&parts->kind, "leak of a block made");
		set_place(parts, buffer_view(&leak));
	} else if (find_summary(output, &found) && find(found, "stack-overflow") == found.size) {
		buffer_append(&parts->kind, found);
	}
	buffer_finish(&leak);
	return parts->kind.size > 0;
}

static bool describe_panic(const struct observation *observation, struct bytes input,
                           struct parts *parts)
{
	struct panic panic;
	if (!panic_find(observation, input, &panic))
		return false;
	if (panic.is_overflow) {
		buffer_append_format(&parts->kind, SITE_STACK_OVERFLOW);
		parts->place.size = 0;
		panic_print_cycle(&panic, &parts->place);
		return true;
	}
	buffer_append_format(&parts->kind, "%s%s", panic.noun, panic.type.size ? " " : "");
	buffer_append(&parts->kind, panic.type);
	parts->message = panic.message;
	if (panic.place.size)
		set_place(parts, panic.place);
	if (panic.caller.size) {
		buffer_append_format(&parts->place, SITE_CALLER);
		buffer_append(&parts->place, panic.caller);
	}
	return true;
}

static void describe(const struct observation *observation, struct bytes input, struct parts *parts)
{
	const struct crash_site *site = observation->site;
	if (site)
		set_place(parts, bytes_of_string(site->place));
	if (site && site->guard_error) {
		buffer_append_format(&parts->kind, "%s", site->what);
		return;
	}
	if (describe_sanitizer_report(observation->err, parts) ||
	    describe_panic(observation, input, parts))
		return;
	if (observation->is_reported) {
		buffer_append_format(&parts->kind, "exit status %d", observation->code);
		parts->message =
			last_line_of(observation->err.size ? observation->err : observation->out);
		return;
	}
	buffer_append_format(&parts->kind, "%s",
	                     site ? site->what : text_of_signal(observation->code).text);
	if (strcmp(buffer_string(&parts->kind), "SIGABRT") == 0)
		parts->message = find_last_words(observation->err, input);
	/* The callers' frames are what has been written over. */
	if (find(parts->message, "stack smashing") < parts->message.size)
		parts->place.size = find(buffer_view(&parts->place), SITE_CALLER);
}

/* A runtime may give a script's path through the target's working folder, /tmp/bfuzz-XXXXXX/work/
 * or the like, which is another in each worker and each campaign. */
static void drop_scratch_folders(struct buffer *place)
{
	struct buffer kept = { 0 };
	struct bytes rest = buffer_view(place);
	for (size_t root; (root = find(rest, SCRATCH_ROOT_MARK)) < rest.size;) {
		buffer_append(&kept, bytes_slice(rest, 0, root));
		rest = bytes_slice(rest, root + 1, rest.size);
		size_t root_end = find(rest, "/");
		if (root_end == rest.size || root_end != find(rest, SCRATCH_WORK_MARK)) {
			buffer_append_byte(&kept, '/');
			continue;
		}
		while (kept.size > 0 && !strchr("\"( ", kept.data[kept.size - 1]))
			kept.size--;
		rest = bytes_slice(rest, root_end + strlen(SCRATCH_WORK_MARK), rest.size);
	}
	buffer_append(&kept, rest);
	buffer_finish(place);
	*place = kept;
}

struct cause cause_of_crash(const struct observation *observation, struct bytes input)
{
	struct parts parts = { .message = { 0 } };
	struct buffer text = { 0 }, shape = { 0 };
	describe(observation, input, &parts);
	drop_scratch_folders(&parts.place);
	escape_for_display(&text, buffer_view(&parts.kind), MAX_MESSAGE_BYTES);
	append_shape(&shape, parts.message, input);
	if (shape.size)
		buffer_append_format(&text, MESSAGE_MARK "%s\"", buffer_string(&shape));
	if (parts.place.size)
		buffer_append_format(&text, PLACE_MARK);
	escape_for_display(&text, buffer_view(&parts.place), MAX_PLACE_BYTES);
	buffer_finish(&shape);
	buffer_finish(&parts.kind);
	buffer_finish(&parts.place);
	return cause_from(&text);
}

struct split_cause {
	struct bytes kind;
	struct bytes message;
	struct bytes place;
};

static struct split_cause split(const struct cause *cause)
{
	struct bytes rest = bytes_of_string(cause->text);
	if (find(rest, HANG_MARK) == 0)
		return (struct split_cause){ .kind = rest };
	size_t quote = find(rest, MESSAGE_MARK), end = size_min(quote, find(rest, PLACE_MARK));
	struct split_cause parts = { .kind = bytes_slice(rest, 0, end) };
	rest = bytes_slice(rest, end, rest.size);
	if (end == quote && rest.size) {
		rest = bytes_slice(rest, strlen(MESSAGE_MARK), rest.size);
		parts.message = bytes_slice(rest, 0, find(rest, "\""));
		rest = bytes_slice(rest, size_min(parts.message.size + 1, rest.size), rest.size);
	}
	parts.place = bytes_slice(rest, size_min(strlen(PLACE_MARK), rest.size), rest.size);
	return parts;
}

static struct bytes take_item(struct bytes *list, const char *separator)
{
	struct bytes item = bytes_slice(*list, 0, find(*list, separator));
	*list = bytes_slice(*list, size_min(item.size + strlen(separator), list->size), list->size);
	return item;
}

static bool cycles_meet(struct bytes a, struct bytes b)
{
	while (a.size) {
		struct bytes function = take_item(&a, SITE_CYCLE);
		for (struct bytes rest = b; rest.size;)
			if (bytes_equal(function, take_item(&rest, SITE_CYCLE)))
				return true;
	}
	return false;
}

static bool places_agree(struct split_cause a, struct split_cause b)
{
	if (!bytes_equal(a.kind, b.kind) || !a.place.size != !b.place.size)
		return false;
	if (a.place.size && bytes_equal(a.kind, bytes_of_string(SITE_STACK_OVERFLOW)))
		return cycles_meet(a.place, b.place);
	while (a.place.size && b.place.size)
		if (!bytes_equal(take_item(&a.place, SITE_CALLER),
		                 take_item(&b.place, SITE_CALLER)))
			return false;
	return true;
}

bool cause_shares_place(const struct cause *a, const struct cause *b)
{
	return places_agree(split(a), split(b));
}

bool cause_shares_frame(const struct cause *a, const struct cause *b)
{
	struct bytes first = split(a).place, second = split(b).place;
	return first.size &&
	       bytes_equal(take_item(&first, SITE_CALLER), take_item(&second, SITE_CALLER));
}

bool cause_names_smashed_function(const struct cause *cause)
{
	struct split_cause parts = split(cause);
	return parts.place.size && bytes_equal(parts.kind, bytes_of_string(SITE_SMASHED_STACK));
}

static bool messages_agree(struct bytes a, struct bytes b)
{
	if (bytes_common_start(a, b) == size_min(a.size, b.size))
		return true;
	if (find(a, ASSERTION_MARK) == 0)
		return false;
	size_t words = 0, differing = 0;
	for (; a.size || b.size; words++)
		differing += !bytes_equal(take_item(&a, " "), take_item(&b, " "));
	return differing == 1 && words > WORDS_AROUND_A_VALUE;
}

bool cause_is_same(const struct cause *a, const struct cause *b)
{
	struct split_cause first = split(a), second = split(b);
	return places_agree(first, second) && messages_agree(first.message, second.message);
}

struct cause cause_of_hang(struct bytes minimised)
{
	struct buffer shape = { 0 };
	for (size_t start = 0, end; start < minimised.size; start = end) {
		uint8_t first = minimised.data[start];
		end = start + 1;
		while (is_word_byte(first) && end < minimised.size &&
		       is_word_byte(minimised.data[end]))
			end++;
		if (is_word_byte(first) && shape.size && is_word_byte(shape.data[shape.size - 1]))
			buffer_append_byte(&shape, ' ');
		if (is_digit(first))
			buffer_append_byte(&shape, '1');
		else if (is_word_byte(first) && end == start + 1)
			buffer_append_byte(&shape, 'x');
		else if (!is_space(first))
			buffer_append(&shape, bytes_slice(minimised, start, end));
	}
	struct buffer text = { 0 };
	buffer_append_format(&text, HANG_MARK);
	escape_for_display(&text, buffer_view(&shape), MAX_SHAPE_BYTES);
	buffer_append_byte(&text, '`');
	buffer_finish(&shape);
	return cause_from(&text);
}

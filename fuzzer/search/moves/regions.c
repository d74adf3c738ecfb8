#include "search/moves/regions.h"

#include "base/ascii.h"

#define LONGEST_OPENER 4
#define MIRRORED_BYTES 5
#define SHORT_TEXT 16
#define MIRROR_WINDOW 12
#define EXIT_TAG MAX_SYMBOLS

static struct bytes separator(const struct knowledge *knowledge)
{
	return bytes_of_string(knowledge->vocabulary.has_spaces ? " " : "");
}

static bool is_viable_with(struct knowledge *knowledge, struct bytes before, struct bytes middle,
                           struct bytes after)
{
	return is_viable(asker_ask_one(&knowledge->asker, before, middle, after));
}

struct bytes regions_accepted_junk(struct knowledge *knowledge, struct bytes text)
{
	if (is_viable_with(knowledge, text, JUNK, NO_BYTES))
		return JUNK;
	bool has_bracket = bytes_contain(text, bytes_of_string("["));
	return has_bracket && is_viable_with(knowledge, text, OTHER_JUNK, NO_BYTES) ? OTHER_JUNK
	                                                                            : NO_BYTES;
}

/* Closers tend to be their openers backwards, less a byte or two. Lists those, shortest first. */
static void list_mirrors(struct bytes opener, struct bytes_list *mirrors)
{
	struct snippet whole = { 0 };
	for (size_t i = opener.size; i-- > 0 && whole.size < MIRRORED_BYTES;)
		if (is_punctuation(opener.data[i]) && opener.size - i <= MIRROR_WINDOW)
			snippet_append_byte(&whole, mirror_byte(opener.data[i]));
	for (int size = 1; size <= whole.size; size++) {
		for (unsigned chosen = 1; chosen < 1U << whole.size; chosen++) {
			struct snippet part = { 0 };
			for (size_t i = 0; i < whole.size; i++)
				if (chosen >> i & 1)
					snippet_append_byte(&part, whole.data[i]);
			if (part.size == size)
				bytes_list_add(mirrors, snippet_view(&part));
		}
	}
}

/* An opener of several bytes stops being one when a space splits it. */
static size_t find_opener_start(struct knowledge *knowledge, struct bytes text, size_t start,
                                struct bytes junk)
{
	struct buffer rest = { 0 };
	size_t found = start;
	for (size_t at = start; text.size - at <= LONGEST_OPENER; at--) {
		rest.size = 0;
		buffer_append(&rest, bytes_slice(text, at, text.size));
		buffer_append(&rest, junk);
		if (at == 0 || !is_punctuation(text.data[at - 1]) ||
		    is_viable_with(knowledge, bytes_slice(text, 0, at), separator(knowledge),
		                   buffer_view(&rest))) {
			found = at;
			break;
		}
	}
	buffer_finish(&rest);
	return found;
}

/* The byte that stops the closer from closing, or 0. */
static uint8_t find_escape(struct knowledge *knowledge, struct bytes opened, struct bytes closer)
{
	struct slate slate = { 0 };
	for (const char *byte = "\\^~`%$&!@#/|?*+"; *byte; byte++) {
		if (memchr(closer.data, *byte, closer.size))
			continue;
		slate_write(&slate, opened);
		buffer_append_byte(&slate.text, (uint8_t)*byte);
		slate_add(&slate, closer, JUNK, closer, (uint8_t)*byte);
	}
	asker_ask(&knowledge->asker, &slate);
	uint8_t escape = 0;
	for (size_t i = 0; i < slate.count && !escape; i++)
		if (is_viable(slate_answer(&slate, i)))
			escape = (uint8_t)slate.items[i].tag;
	slate_finish(&slate);
	return escape;
}

static bool add_region(struct knowledge *knowledge, struct bytes opened, struct bytes opener,
                       struct bytes closer)
{
	/* That is a string that was not recognised, with something in it. */
	if (is_quote(opener.data[0]) && (opener.data[opener.size - 1] != opener.data[0] ||
	                                 (opener.data[0] == '"' && closer.data[0] == '\n')))
		return false;
	uint8_t escape = find_escape(knowledge, opened, closer);
	if (!vocabulary_add_region(&knowledge->vocabulary, opener, closer, escape))
		return false;
	knowledge->gain += GAIN_TOKEN;
	if (opener.size > 1)
		knowledge_report(knowledge, opener);
	return true;
}

static bool learn_region(struct knowledge *knowledge, struct bytes text, struct bytes junk)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, text, tokens);
	if (count == 0 || tokens[count - 1].end < text.size)
		return false;
	struct token last = tokens[count - 1];
	enum symbol_kind kind = knowledge->vocabulary.symbols[last.symbol].kind;
	struct region *known = knowledge->vocabulary.symbols[last.symbol].opens;
	if (known) { /* it was taken to open nothing here */
		known->not_after[context_after(&knowledge->vocabulary,
		                               bytes_slice(text, 0, last.start))
		                         .last] = false;
		return true;
	}
	if ((kind != KIND_BYTE && kind != KIND_OPERATOR) ||
	    is_viable_with(knowledge, bytes_slice(text, 0, last.start), junk, NO_BYTES))
		return false;
	struct bytes opener =
		bytes_slice(text, find_opener_start(knowledge, text, last.start, junk), text.size);

	struct bytes_list closers = { 0 };
	list_mirrors(opener, &closers);
	bytes_list_add(&closers, bytes_of_string("\n"));
	struct buffer opened = { 0 };
	buffer_append(&opened, text);
	buffer_append(&opened, bytes_of_string("a"));
	bool learned = false;
	for (size_t i = 0; i < closers.count && !learned; i++) {
		struct bytes guess = closers.items[i];
		learned = !is_viable_with(knowledge, buffer_view(&opened), guess, junk) &&
		          is_viable_with(knowledge, buffer_view(&opened), guess,
		                         separator(knowledge)) &&
		          add_region(knowledge, buffer_view(&opened), opener, guess);
	}
	/* The region may be a token that is not allowed here. */
	uint8_t mirror = mirror_byte(opener.data[0]);
	struct bytes closer = { &mirror, 1 };
	if (!learned && opener.size == 1 &&
	    !is_viable_with(knowledge, buffer_view(&opened), closer, junk) &&
	    (is_quote(opener.data[0]) ||
	     is_viable_with(knowledge, buffer_view(&opened), bytes_of_string("\n"), junk)))
		learned = add_region(knowledge, buffer_view(&opened), opener, closer);
	buffer_finish(&opened);
	bytes_list_finish(&closers);
	return learned;
}

static void offer_continuation(struct knowledge *knowledge, struct bytes text, struct bytes piece,
                               bool matters)
{
	struct slate slate = { 0 };
	slate_write(&slate, text);
	vocabulary_join(&knowledge->vocabulary, &slate, piece);
	slate_end(&slate, 0);
	asker_ask(&knowledge->asker, &slate);
	struct arrival arrival = { context_after(&knowledge->vocabulary, slate_text(&slate, 0)),
		                   slate_answer(&slate, 0),
		                   matters && text.size < SHORT_TEXT ? RANK_EXAMPLE : 0,
		                   .handicap = matters ? 0 : RANK_CONSTRUCT };
	if (is_viable(arrival.answer))
		frontier_offer(&knowledge->frontier, &knowledge->vocabulary, slate_text(&slate, 0),
		               &arrival);
	slate_finish(&slate);
}

/* A piece matters here if the junk after it gets another response than the junk alone. */
static void survey_free_text(struct knowledge *knowledge, struct bytes text, struct bytes junk)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct bytes_list exits = { 0 };
	list_mirrors(text, &exits);
	struct slate slate = { 0 };
	slate_add(&slate, text, junk, NO_BYTES, 0);
	for (size_t symbol = FIRST_WRITABLE_SYMBOL; symbol < vocabulary->count; symbol++)
		slate_add(&slate, text, symbol_text(vocabulary, symbol), junk, symbol);
	for (size_t i = 0; i < exits.count; i++)
		slate_add(&slate, text, exits.items[i], junk, EXIT_TAG + i);
	asker_ask(&knowledge->asker, &slate);

	bool special[256] = { false };
	bool has_exit = false;
	for (size_t i = 1; i < slate.count; i++) {
		size_t tag = slate.items[i].tag;
		struct bytes whole = slate_text(&slate, i);
		struct bytes piece = bytes_slice(whole, text.size, whole.size - junk.size);
		bool matters = !answers_alike(slate_answer(&slate, i), slate_answer(&slate, 0));
		for (size_t k = 0; tag >= EXIT_TAG && k < piece.size; k++)
			matters &= !special[piece.data[k]] && !has_exit;
		if (matters && piece.size == 1)
			special[piece.data[0]] = true;
		if (matters && tag >= EXIT_TAG && is_viable_with(knowledge, text, piece, NO_BYTES))
			has_exit = knowledge_learn_token(knowledge, piece, false);
		if (matters || tag == SYMBOL_NAME)
			offer_continuation(knowledge, text, piece, matters);
	}
	slate_finish(&slate);
	bytes_list_finish(&exits);
}

void regions_explore(struct knowledge *knowledge, struct bytes text, struct bytes junk)
{
	if (!learn_region(knowledge, text, junk))
		survey_free_text(knowledge, text, junk);
}

static void try_quotes(struct knowledge *knowledge, struct bytes text, struct bytes quote)
{
	struct buffer opened = { 0 };
	buffer_append(&opened, text);
	buffer_append(&opened, quote);
	struct snippet closed = snippet_of(JUNK);
	snippet_append(&closed, quote);
	if (is_viable_with(knowledge, buffer_view(&opened), snippet_view(&closed), NO_BYTES) &&
	    !is_viable_with(knowledge, buffer_view(&opened), snippet_view(&closed), JUNK))
		add_region(knowledge, buffer_view(&opened), quote, quote);
	buffer_finish(&opened);
}

static void check_opener(struct knowledge *knowledge, struct region *region, struct bytes text,
                         const struct context *context)
{
	struct bytes opener = snippet_view(&region->opener);
	if (region->not_after[context->last] ||
	    !is_viable_with(knowledge, text, opener, NO_BYTES) ||
	    is_viable_with(knowledge, text, opener, JUNK) ||
	    is_viable_with(knowledge, text, opener, OTHER_JUNK) ||
	    is_viable_with(knowledge, text, opener, bytes_of_string("a,,=")))
		return;
	/* The opener may have joined the last token to make another. */
	if (!is_viable_with(knowledge, text, separator(knowledge), opener))
		return;
	region->not_after[context->last] = true;
	bytes_list_add(&knowledge->vocabulary.changes, opener);
}

void regions_check(struct knowledge *knowledge, struct bytes text, const struct context *context)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	for (const uint8_t *quote = (const uint8_t *)"\"'"; *quote; quote++)
		if (!vocabulary->symbols[vocabulary->byte_symbols[*quote]].opens)
			try_quotes(knowledge, text, (struct bytes){ quote, 1 });
	for (size_t i = 0; i < vocabulary->region_count; i++)
		check_opener(knowledge, &vocabulary->regions[i], text, context);
}

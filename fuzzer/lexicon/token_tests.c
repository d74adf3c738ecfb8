#include "lexicon/token_tests.h"

#include "base/word.h"
#include "lexicon/priors.h"

#define SPACE bytes_of_string(" ")
/* Enough for a target that judges several bytes at once. */
#define SPACES bytes_of_string("        ")
#define MIRRORED_MARKS 4
#define MIRRORED_BYTES 12 /* at the end of a text, among which they are looked for */
#define NAME_LIKE_REPEATS 4
#define OTHER_KEYWORDS 8

void slot_add(struct slot slot, struct bytes piece, struct batch *batch)
{
	batch_add(batch, slot.before, piece, slot.after, piece.size);
}

static bool reads_past(struct slot slot, const struct batch *batch, size_t i)
{
	size_t index = batch_answer(batch, i).index;
	return slot.after.size > 1 && index != NO_INDEX &&
	       index >= slot.before.size + batch->items[i].tag;
}

bool slot_treats_alike(struct slot slot, const struct batch *batch, size_t i, size_t k)
{
	return answers_alike(batch_answer(batch, i), batch_answer(batch, k)) &&
	       reads_past(slot, batch, i) == reads_past(slot, batch, k);
}

/* A near letter keeps a hexadecimal number one. */
static struct snippet misspell_at(const struct lexicon *lexicon, struct bytes word, size_t at,
                                  size_t n)
{
	struct snippet wrong = snippet_of(word);
	uint8_t base = is_upper(word.data[at]) ? 'A' : 'a';
	for (int step = 1; step < 26; step++) {
		int shift = n % 2 ? 26 - step : step;
		wrong.data[at] = (uint8_t)(base + (word.data[at] - base + shift) % 26);
		if (!lexicon_find(lexicon, snippet_view(&wrong)))
			break;
	}
	return wrong;
}

struct snippet misspell(const struct lexicon *lexicon, struct bytes word, size_t n)
{
	if (word.size == 0)
		return snippet_of(word);
	size_t at = size_min(word.size, SNIPPET_MAX) - 1;
	while (at > 0 && !is_letter(word.data[at]))
		at--;
	return misspell_at(lexicon, word, at, n);
}

static struct snippet split_at(struct bytes text, size_t at)
{
	struct snippet split = snippet_of(bytes_slice(text, 0, at));
	snippet_append_byte(&split, ' ');
	snippet_append(&split, bytes_from(text, at));
	return split;
}

bool test_word(struct query *query, const struct lexicon *lexicon, struct slot slot,
               struct snippet *word)
{
	enum {
		WORD,
		LOWERED,
		FIRST_CONTROL,
		CONTROLS = 3
	};
	struct bytes text = snippet_view(word);
	/* A name that stands twice may only have to match itself, or must not. */
	if (!lexicon_find(lexicon, text) &&
	    (find_word(slot.before, text) || find_word(slot.after, text)))
		return false;
	struct snippet lowered = *word;
	size_t first_letter = 0;
	for (size_t i = text.size; i-- > 0;) {
		lowered.data[i] = to_lower(text.data[i]);
		first_letter = is_letter(text.data[i]) ? i : first_letter;
	}
	const struct snippet pieces[] = { *word, lowered, misspell(lexicon, text, 0),
		                          misspell(lexicon, text, 1),
		                          misspell_at(lexicon, text, first_letter, 0) };
	struct batch batch = { 0 };
	for (size_t i = 0; i < FIRST_CONTROL + CONTROLS; i++)
		slot_add(slot, snippet_view(&pieces[i]), &batch);
	for (size_t at = 1; at < text.size; at++) {
		struct snippet split = split_at(text, at);
		if (!is_letter(text.data[at - 1]) || !is_letter(text.data[at]))
			slot_add(slot, snippet_view(&split), &batch);
	}
	/* A word whose digits do not matter is a number of some kind. */
	struct snippet renumbered = *word;
	renumbered.data[text.size - 1] ^= 1;
	if (is_digit(text.data[text.size - 1]) && !lexicon_find(lexicon, snippet_view(&renumbered)))
		slot_add(slot, snippet_view(&renumbered), &batch);
	query_ask(query, &batch);
	/* The judge tests only some of the inputs that draw one message, and may have changed its
	 * mind. */
	struct answer own = batch_answer(&batch, WORD),
		      control = batch_answer(&batch, FIRST_CONTROL);
	if (own.signature && own.signature == control.signature && own.kind != control.kind)
		query_batch(query, &batch, QUERY_AFRESH);
	/* One misspelling may happen to be another word of the language. */
	size_t unlike = 0, agreeing = 0;
	for (size_t i = 0; i < CONTROLS; i++) {
		unlike += !slot_treats_alike(slot, &batch, WORD, FIRST_CONTROL + i);
		agreeing += slot_treats_alike(slot, &batch, FIRST_CONTROL + i,
		                              FIRST_CONTROL + (i + 1) % CONTROLS);
	}
	bool is_special = unlike == CONTROLS && agreeing > 0 && !query->stopped &&
	                  batch_answer(&batch, WORD).kind <= VERDICT_INCORRECT;
	for (size_t i = FIRST_CONTROL + CONTROLS; i < batch.count; i++)
		is_special &= !slot_treats_alike(slot, &batch, WORD, i);
	if (slot_treats_alike(slot, &batch, WORD, LOWERED))
		*word = lowered;
	batch_finish(&batch);
	return is_special;
}

/* Where a name would do too, some other keywords still would not, unless any word is a label there.
 */
static bool is_choosy(struct query *query, const struct lexicon *lexicon, struct slot slot)
{
	size_t asked = 0, rejected = 0;
	for (size_t token = 0; token < lexicon->count && asked < OTHER_KEYWORDS; token++) {
		struct bytes other = token_text(lexicon, token);
		if (lexicon->tokens[token].is_reserved && word_end(other, 0) == other.size) {
			asked++;
			rejected += !query_is_valid(query, slot.before, other, slot.after);
		}
	}
	return rejected * 4 > asked;
}

bool test_essential(struct query *query, const struct lexicon *lexicon, struct slot slot,
                    size_t token)
{
	const struct token *entry = &lexicon->tokens[token];
	struct bytes text = token_text(lexicon, token);
	bool is_word = entry->kind == TOKEN_IS_WORD;
	if (!is_word && entry->kind != TOKEN_IS_OPERATOR)
		return true;
	struct snippet control = is_word ? misspell(lexicon, text, 0) : split_at(text, 1);
	return !answers_alike(query_ask_one(query, slot.before, text, slot.after),
	                      query_one(query, slot.before, snippet_view(&control), slot.after,
	                                QUERY_SIFTS)) ||
	       (entry->is_reserved &&
	        !answers_alike(
			query_ask_one(query, slot.before, text, NO_BYTES),
			query_ask_one(query, slot.before, snippet_view(&control), NO_BYTES)) &&
	        is_choosy(query, lexicon, slot));
}

bool test_operator(struct query *query, struct bytes before, struct bytes text)
{
	for (size_t at = 1; at < text.size; at++) {
		struct snippet split = split_at(text, at);
		if (query_is_viable(query, before, snippet_view(&split), NO_BYTES))
			return false;
	}
	/* A mark that may go on for ever, and that a letter may replace, is part of a name. */
	struct snippet repeated = snippet_of(text), lettered = snippet_of(text);
	for (size_t i = 0; i < NAME_LIKE_REPEATS; i++)
		snippet_append_byte(&repeated, text.data[text.size - 1]);
	lettered.data[text.size - 1] = NONSENSE.data[0];
	return query_is_viable(query, before, text, SPACES) &&
	       (is_word_byte(text.data[text.size - 1]) ||
	        query_is_viable(query, before, text, JUNK) ||
	        !query_is_viable(query, before, snippet_view(&repeated), SPACES) ||
	        !query_is_viable(query, before, snippet_view(&lettered), SPACES));
}

/* Of three closing brackets, at most one can belong, though the others may be parts of names. */
struct answer test_stray_token(struct query *query, struct bytes before, struct bytes after)
{
	struct batch batch = { 0 };
	for (size_t i = 0; i < 3; i++)
		batch_add(&batch, before, bytes_slice(prior_at(PRIOR_BRACKETS, i), 1, 2), after, 0);
	query_ask(query, &batch);
	struct answer answer = batch_answer(
		&batch, answers_alike(batch_answer(&batch, 0), batch_answer(&batch, 1)) ? 0 : 2);
	for (size_t i = 0; i < batch.count && is_viable(answer); i++)
		answer = is_viable(batch_answer(&batch, i)) ? answer : batch_answer(&batch, i);
	batch_finish(&batch);
	return answer;
}

void list_closers(struct bytes text, struct bytes_list *mirrors)
{
	struct snippet whole = { 0 };
	for (size_t i = text.size;
	     i-- > 0 && whole.size < MIRRORED_MARKS && text.size - i <= MIRRORED_BYTES;)
		if (is_punctuation(text.data[i]))
			snippet_append_byte(&whole, mirror_byte(text.data[i]));
	for (size_t size = 1; size <= whole.size; size++) {
		for (unsigned chosen = 1; chosen < 1U << whole.size; chosen++) {
			struct snippet part = { 0 };
			for (size_t i = 0; i < whole.size; i++)
				if (chosen >> i & 1)
					snippet_append_byte(&part, whole.data[i]);
			if (part.size == size)
				bytes_list_add(mirrors, snippet_view(&part));
		}
	}
	bytes_list_add(mirrors, bytes_of_string("\n"));
}

bool test_opener(struct query *query, struct bytes before, struct bytes opener,
                 struct snippet *closer, uint8_t *escape)
{
	struct buffer opened = buffer_of(before);
	buffer_append(&opened, opener);
	buffer_append(&opened, JUNK);
	struct bytes text = buffer_view(&opened);
	bool has_closer = false;
	struct bytes_list guesses = { 0 };
	if (query_is_viable(query, text, NO_BYTES, NO_BYTES)) {
		list_closers(opener, &guesses);
	}
	for (size_t i = 0; i < guesses.count && !has_closer; i++) {
		*closer = snippet_of(guesses.items[i]);
		struct snippet plain = snippet_of(opener);
		snippet_append(&plain, NONSENSE);
		snippet_append(&plain, snippet_view(closer));
		struct answer closed = query_ask_one(query, text, snippet_view(closer), SPACE);
		struct answer control = query_ask_one(query, before, snippet_view(&plain), SPACE);
		/* What a formatter prints differs with the text, of course. */
		has_closer = is_viable(closed) &&
		             (answers_alike(closed, control) ||
		              (is_valid(closed) && is_valid(control))) &&
		             !query_is_viable(query, text, snippet_view(closer), JUNK);
	}
	/* The escape byte is the one that stops the closer from closing. */
	*escape = 0;
	for (size_t i = 0; has_closer && i < prior_count(PRIOR_MARKS) && !*escape; i++) {
		struct snippet escaped = snippet_of(prior_at(PRIOR_MARKS, i));
		snippet_append(&escaped, snippet_view(closer));
		if (!memchr(closer->data, escaped.data[0], closer->size) &&
		    query_is_viable(query, text, snippet_view(&escaped), JUNK))
			*escape = escaped.data[0];
	}
	bytes_list_finish(&guesses);
	buffer_finish(&opened);
	return has_closer && !query->stopped;
}

void test_name_bytes(struct query *query, const struct lexicon *lexicon, struct bytes before,
                     struct bytes keyword, struct buffer *marks)
{
	enum {
		JOINED,
		PARTED,
		JOINED_TO_NAME,
		CANDIDATES
	};
	struct snippet name = misspell(lexicon, keyword, 0);
	struct batch batch = { 0 };
	for (size_t i = 0; i < CANDIDATES * prior_count(PRIOR_MARKS); i++) {
		batch_write(&batch, before);
		batch_add(&batch, i % CANDIDATES == JOINED_TO_NAME ? snippet_view(&name) : keyword,
		          i % CANDIDATES == PARTED ? SPACE : NO_BYTES,
		          prior_at(PRIOR_MARKS, i / CANDIDATES), 0);
	}
	query_ask(query, &batch);
	for (size_t i = 0; i < batch.count && !query->stopped; i += CANDIDATES) {
		struct answer joined = batch_answer(&batch, i + JOINED);
		if (is_viable(joined) && !answers_alike(joined, batch_answer(&batch, i + PARTED)) &&
		    answers_alike(joined, batch_answer(&batch, i + JOINED_TO_NAME)))
			buffer_append(marks, prior_at(PRIOR_MARKS, i / CANDIDATES));
	}
	batch_finish(&batch);
}

#include "repair/pieces.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/word.h"

#define MAX_PIECE_BYTES 80
#define CLOSING_WORDS 4
#define OPENING_BRACKETS "([{<" /* in the order of PIECES_BRACKETS */
#define BRACKET_KINDS (sizeof OPENING_BRACKETS - 1)

void pieces_add(struct bytes_list *list, struct bytes piece)
{
	if (piece.size == 0 || piece.size > MAX_PIECE_BYTES)
		return;
	for (size_t i = 0; i < list->count; i++)
		if (bytes_equal(list->items[i], piece))
			return;
	bytes_list_add(list, piece);
}

void pieces_add_bytes(struct bytes_list *list, const char *set)
{
	for (; *set; set++)
		pieces_add(list, (struct bytes){ (const uint8_t *)set, 1 });
}

void pieces_add_expected(struct bytes_list *list, struct verdict verdict)
{
	for (size_t i = 0; i < verdict.expected_count; i++)
		pieces_add(list, verdict.expected[i]);
}

struct counted_word {
	struct bytes word;
	size_t count;
};

static int commoner_first(const void *first, const void *second)
{
	const struct counted_word *a = first, *b = second;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->word.data > b->word.data) - (a->word.data < b->word.data);
}

/* The first word at or after *at, which moves past it. Empty if there is none. */
static struct bytes next_word(struct bytes text, size_t *at)
{
	size_t start = *at;
	while (start < text.size && !is_word_byte(text.data[start]))
		start++;
	*at = word_end(text, start);
	return bytes_slice(text, start, *at);
}

void pieces_add_words(struct bytes_list *list, struct bytes text, size_t most)
{
	struct hash_map places = { 0 };
	size_t count = 0, capacity = 0, at = 0;
	struct counted_word *words = alloc_reserve(NULL, &capacity, 1, sizeof *words);
	for (struct bytes word; (word = next_word(text, &at)).size > 0;) {
		uint64_t *place = hash_map_at(&places, bytes_hash(word, 0));
		if (*place == 0) {
			words = alloc_reserve(words, &capacity, count + 1, sizeof *words);
			words[count] = (struct counted_word){ word, 0 };
			*place = ++count;
		}
		words[*place - 1].count++;
	}
	qsort(words, count, sizeof *words, commoner_first);
	for (size_t i = 0; i < size_min(count, most); i++)
		pieces_add(list, words[i].word);
	free(words);
	hash_map_finish(&places);
}

void pieces_add_closing_words(struct bytes_list *list, struct bytes text)
{
	struct buffer lone_words = { 0 };
	for (size_t start = 0, end; start < text.size; start = end + 1) {
		const uint8_t *newline = memchr(text.data + start, '\n', text.size - start);
		end = newline ? (size_t)(newline - text.data) : text.size;
		while (start < end && is_space(text.data[start]))
			start++;
		struct bytes line = bytes_slice(text, start, end);
		size_t at = word_end(line, 0);
		struct bytes word = bytes_slice(line, 0, at);
		if (newline && word.size > 0 && is_letter(word.data[0]) &&
		    next_word(line, &at).size == 0) {
			buffer_append(&lone_words, word);
			buffer_append_byte(&lone_words, ' ');
		}
	}
	pieces_add_words(list, buffer_view(&lone_words), CLOSING_WORDS);
	buffer_finish(&lone_words);
}

size_t pieces_count_openers(struct bytes text, struct bytes closer)
{
	const char *found =
		closer.size == 1 ? memchr(PIECES_BRACKETS, closer.data[0], BRACKET_KINDS) : NULL;
	size_t count = 0;
	for (size_t i = 0; found && i < text.size; i++)
		count += text.data[i] ==
		         (uint8_t)OPENING_BRACKETS[strlen(PIECES_BRACKETS) - strlen(found)];
	return count;
}

void pieces_add_word_endings(struct bytes_list *list, struct bytes text, size_t most)
{
	size_t start = text.size, at = 0, limit = list->count + most;
	while (start > 0 && is_word_byte(text.data[start - 1]))
		start--;
	struct bytes stump = bytes_slice(text, start, text.size);
	for (struct bytes word;
	     stump.size > 0 && list->count < limit && (word = next_word(text, &at)).size > 0;)
		if (bytes_common_start(word, stump) == stump.size)
			pieces_add(list, bytes_slice(word, stump.size, word.size));
}

/* BRACKET_KINDS if the byte opens none. */
static size_t bracket_kind(uint8_t byte)
{
	const char *found = memchr(OPENING_BRACKETS, byte, BRACKET_KINDS);
	return found ? (size_t)(found - OPENING_BRACKETS) : BRACKET_KINDS;
}

/* A word, or several that single marks join. */
static struct bytes name_at(struct bytes text, size_t start)
{
	size_t end = size_min(start, text.size);
	for (; end < text.size && end - start < MAX_PIECE_BYTES; end++) {
		uint8_t byte = text.data[end];
		bool joins = end > start && (byte == '-' || byte == '.' || byte == ':');
		if (!is_word_byte(byte) && byte < 0x80 && !joins)
			break;
	}
	return bytes_slice(text, size_min(start, end), end);
}

struct tally {
	struct hash_map open; /* by name and kind: one more than how many are open */
	uint8_t marks[BRACKET_KINDS];
};

static void count_names(struct tally *tally, struct bytes text)
{
	size_t uses[BRACKET_KINDS][128] = { 0 };
	for (size_t at = 0; at + 1 < text.size; at++) {
		size_t kind = bracket_kind(text.data[at]);
		if (kind == BRACKET_KINDS)
			continue;
		uint8_t mark = text.data[at + 1];
		struct bytes name = name_at(text, at + 1 + is_punctuation(mark));
		if (name.size == 0)
			continue;
		uint64_t *open = hash_map_at(&tally->open, bytes_hash(name, kind));
		size_t end = at + 2 + name.size;
		if (!is_punctuation(mark)) {
			*open += *open ? 1 : 2;
		} else if (*open > 1 && end < text.size &&
		           text.data[end] == (uint8_t)PIECES_BRACKETS[kind]) {
			--*open;
			if (++uses[kind][mark] > uses[kind][tally->marks[kind]])
				tally->marks[kind] = mark;
		}
	}
}

static void add_closer(struct bytes_list *list, size_t kind, uint8_t mark, struct bytes name)
{
	struct buffer closer = { 0 };
	buffer_append_format(&closer, "%c%c", OPENING_BRACKETS[kind], mark);
	buffer_append(&closer, name);
	buffer_append_byte(&closer, (uint8_t)PIECES_BRACKETS[kind]);
	pieces_add(list, buffer_view(&closer));
	buffer_finish(&closer);
}

void pieces_add_named_closers(struct bytes_list *list, struct bytes text, const char *guesses,
                              size_t most)
{
	struct tally tally = { 0 };
	count_names(&tally, text);
	size_t names[BRACKET_KINDS] = { 0 };
	for (size_t at = text.size; at-- > 0;) {
		size_t kind = bracket_kind(text.data[at]);
		if (kind == BRACKET_KINDS || names[kind] == most || !guesses == !tally.marks[kind])
			continue;
		struct bytes name = name_at(text, at + 1);
		uint64_t *open = hash_map_find(&tally.open, bytes_hash(name, kind));
		if (!open || *open < 2)
			continue;
		*open = 0;
		names[kind]++;
		const char known[] = { (char)tally.marks[kind], '\0' };
		for (const char *mark = guesses ? guesses : known; *mark; mark++)
			add_closer(list, kind, (uint8_t)*mark, name);
	}
	hash_map_finish(&tally.open);
}

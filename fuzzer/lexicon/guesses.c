#include "lexicon/guesses.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/bits.h"
#include <stdlib.h>

#define MAX_GUESSES 250000
#define LONGEST_OPERATOR 4
#define LONGEST_TAIL 9
#define SHORTEST_PACK 40 /* a run of letters this long is keywords that overlap or abut */
#define LONGEST_PACKED_WORD 10

/* The doubt that each way of cutting a string adds. */
enum {
	DOUBT_TAG_OPENER = -3, /* in all, as a program has few and little is valid without them */
	DOUBT_QUOTED = 1,
	DOUBT_MARKED = 1,
	DOUBT_OTHER_CASE = 2,
	DOUBT_IN_SENTENCE = 5,
	DOUBT_NAME_PART = 6,
	DOUBT_MIXED = 7,
	DOUBT_TAIL = 9,
	DOUBT_PACKED = 10,
};

struct guess {
	uint8_t text[WORDS_MAX_SIZE];
	uint8_t size;
	int16_t doubt;
	uint32_t sightings;
	uint32_t order;
};

static size_t count_bytes(struct bytes text, bool (*is_wanted)(uint8_t))
{
	size_t count = 0;
	for (size_t i = 0; i < text.size; i++)
		count += is_wanted(text.data[i]);
	return count;
}

/* Keywords tend to be short, of letters only, and in one case. */
static int doubt_of_spelling(struct bytes text)
{
	size_t lower = count_bytes(text, is_lower);
	size_t upper = count_bytes(text, is_upper);
	if (lower + upper == 0)
		return (int)text.size;
	int doubt = text.size > 8 ? (int)(text.size - 7) / 2 : 0;
	if (lower + upper < text.size)
		doubt += 4;
	if (upper)
		doubt += lower ? 3 : 1;
	return doubt;
}

static void add_exactly(struct guesses *guesses, struct bytes text, int doubt)
{
	if (text.size < 2 || text.size > WORDS_MAX_SIZE || is_digit(text.data[0]))
		return;
	doubt += doubt_of_spelling(text);
	uint64_t hash = bytes_hash(text, 0);
	const uint64_t *place = hash_map_find(&guesses->index, hash);
	if (place) {
		struct guess *known = &guesses->items[*place - 1];
		known->sightings++;
		if (doubt < known->doubt)
			known->doubt = (int16_t)doubt;
		return;
	}
	if (guesses->count == MAX_GUESSES)
		return;
	guesses->items = alloc_reserve(guesses->items, &guesses->capacity, guesses->count + 1,
	                               sizeof *guesses->items);
	struct guess *guess = &guesses->items[guesses->count++];
	*guess = (struct guess){ .size = (uint8_t)text.size,
		                 .doubt = (int16_t)doubt,
		                 .sightings = 1,
		                 .order = (uint32_t)guesses->count };
	memcpy(guess->text, text.data, text.size);
	*hash_map_at(&guesses->index, hash) = guesses->count;
}

static void add_whole(struct guesses *guesses, struct bytes text)
{
	if (text.size >= 2 && text.size <= WORDS_MAX_SIZE &&
	    guesses->strings.count < WORDS_MAX_COUNT)
		bytes_list_add(&guesses->strings, text);
}

void guesses_add_token(struct guesses *guesses, struct bytes token, int doubt)
{
	if (doubt < DOUBT_IN_SENTENCE)
		add_whole(guesses, token);
	add_exactly(guesses, token, doubt - doubt_of_spelling(token));
}

/* Messages and tables of token names often capitalise what the language does not. */
static void add_word(struct guesses *guesses, struct bytes word, int doubt)
{
	add_exactly(guesses, word, doubt);
	if (word.size > WORDS_MAX_SIZE || count_bytes(word, is_upper) == 0)
		return;
	uint8_t lowered[WORDS_MAX_SIZE];
	for (size_t i = 0; i < word.size; i++)
		lowered[i] = to_lower(word.data[i]);
	add_exactly(guesses, (struct bytes){ lowered, word.size }, doubt + DOUBT_OTHER_CASE);
}

/* The next run of wanted bytes from *at on; empty at the end. */
static struct bytes next_run(struct bytes text, size_t *at, bool (*is_wanted)(uint8_t))
{
	while (*at < text.size && !is_wanted(text.data[*at]))
		++*at;
	size_t start = *at;
	while (*at < text.size && is_wanted(text.data[*at]))
		++*at;
	return bytes_slice(text, start, *at);
}

static void add_packed_words(struct guesses *guesses, struct bytes pack, int doubt)
{
	bool has_lower = count_bytes(pack, is_lower) > 0;
	if (has_lower && count_bytes(pack, is_upper) > 0)
		return;
	for (size_t size = 2; size <= LONGEST_PACKED_WORD; size++)
		for (size_t start = 0; start + size <= pack.size; start++)
			add_exactly(guesses, bytes_slice(pack, start, start + size),
			            doubt + DOUBT_PACKED);
}

static void add_name(struct guesses *guesses, struct bytes name, int doubt)
{
	if (name.size >= SHORTEST_PACK)
		add_packed_words(guesses, name, doubt);
	add_word(guesses, name, doubt);
	struct bytes part;
	for (size_t at = 0; (part = next_run(name, &at, is_letter)).size > 0;)
		if (part.size < name.size)
			add_word(guesses, part, doubt + DOUBT_NAME_PART);
}

/* A linker stores a string that ends another only once, so "if" may live in "elseif". */
static void add_tails(struct guesses *guesses, struct bytes string, int doubt)
{
	if (string.size == 0)
		return;
	bool letters = is_letter(string.data[string.size - 1]);
	size_t longest = size_min(string.size - 1, letters ? LONGEST_TAIL : LONGEST_OPERATOR);
	for (size_t size = 2; size <= longest; size++) {
		struct bytes tail = bytes_from(string, string.size - size);
		if (count_bytes(tail, letters ? is_letter : is_punctuation) < size)
			break;
		add_exactly(guesses, tail, doubt + DOUBT_TAIL);
	}
}

/* Such as #include or @media, but not an option, a path or a conversion of printf. */
static bool is_directive(struct bytes piece)
{
	size_t letters = count_bytes(piece, is_letter);
	return letters >= (piece.data[0] == '%' ? 4 : 2) && letters + 1 == piece.size &&
	       strchr("#@%.\\!&:$", piece.data[0]);
}

/* Such as <?php or <!ENTITY. */
static bool is_tag_opener(struct bytes piece)
{
	return piece.size >= 5 && piece.data[0] == '<' && is_punctuation(piece.data[1]) &&
	       piece.data[1] != '/' && count_bytes(piece, is_letter) + 2 == piece.size;
}

static bool is_compound_byte(uint8_t byte)
{
	return is_lower(byte) || byte == '-';
}

/* Such as check-sat or null?. */
static bool is_compound(struct bytes piece)
{
	bool is_marked = piece.data[piece.size - 1] == '?' || piece.data[piece.size - 1] == '!';
	piece.size -= is_marked;
	return piece.size > 1 && is_lower(piece.data[0]) && is_lower(piece.data[piece.size - 1]) &&
	       count_bytes(piece, is_compound_byte) == piece.size &&
	       (is_marked || count_bytes(piece, is_lower) < piece.size);
}

/* A piece has no spaces in it. */
static void add_piece(struct guesses *guesses, struct bytes piece, int doubt, bool alone)
{
	size_t closer = piece.size - 1;
	while (closer > 0 && !is_quote(piece.data[closer]))
		closer--;
	if (is_quote(piece.data[0]) && closer > 1) {
		piece = bytes_slice(piece, 1, closer);
		doubt += DOUBT_QUOTED;
	} else if (!alone) {
		doubt += DOUBT_IN_SENTENCE;
	}
	size_t word_bytes = count_bytes(piece, is_word_byte);
	if (alone && word_bytes > 0)
		add_whole(guesses, piece);
	if (word_bytes == 0 && piece.size <= LONGEST_OPERATOR)
		add_exactly(guesses, piece, doubt);
	if (is_directive(piece) || (alone && is_compound(piece)))
		guesses_add_token(guesses, piece, doubt + DOUBT_MARKED);
	if (is_tag_opener(piece))
		guesses_add_token(guesses, piece, DOUBT_TAG_OPENER);
	if (word_bytes > 0 && word_bytes < piece.size) {
		add_exactly(guesses, piece, doubt + DOUBT_MIXED);
		doubt += alone ? DOUBT_IN_SENTENCE : 0;
	}
	struct bytes name;
	for (size_t at = 0; (name = next_run(piece, &at, is_word_byte)).size > 0;)
		add_name(guesses, name, doubt);
}

void guesses_add_string(struct guesses *guesses, struct bytes string, int doubt)
{
	struct bytes piece;
	for (size_t at = 0; (piece = next_run(string, &at, is_graphic)).size > 0;)
		add_piece(guesses, piece, doubt, piece.size + 1 >= string.size);
	add_tails(guesses, string, doubt);
}

static int compare_guesses(const void *left, const void *right)
{
	const struct guess *a = left;
	const struct guess *b = right;
	if (a->doubt != b->doubt)
		return a->doubt - b->doubt;
	return (a->order > b->order) - (a->order < b->order);
}

void guesses_finish(struct guesses *guesses, struct words *words)
{
	/* A program mentions its keywords again and again. */
	for (size_t i = 0; i < guesses->count; i++) {
		struct guess *guess = &guesses->items[i];
		guess->doubt =
			(int16_t)(guess->doubt - (int)size_min(bit_length(guess->sightings), 6));
	}
	if (guesses->count > 0)
		qsort(guesses->items, guesses->count, sizeof *guesses->items, compare_guesses);
	for (size_t i = 0; i < size_min(guesses->count, WORDS_MAX_COUNT); i++)
		bytes_list_add(&words->ranked,
		               (struct bytes){ guesses->items[i].text, guesses->items[i].size });
	free(guesses->items);
	hash_map_finish(&guesses->index);
	words->strings = guesses->strings;
	*guesses = (struct guesses){ 0 };
}

void words_finish(struct words *words)
{
	bytes_list_finish(&words->ranked);
	bytes_list_finish(&words->strings);
}

/* tokenise.c: a token ends where a blank may be put in, but garbage may not. */
#include "grammar/learn/tokenise.h"

#define MAX_EXAMPLE_BYTES 80
#define MAX_KEYWORD_BYTES 32
#define RESPELLINGS 8

/* An example, cut into its tokens. */
struct pieces {
	struct sighting items[MAX_EXAMPLE_BYTES];
	size_t count;
};

bool tokenise(struct lexicon *lexicon, struct bytes text, struct phrase *sentence)
{
	if (!lexicon_split(lexicon, text, sentence))
		return false;
	bool accepted = lexicon_accepts(lexicon, sentence);
	lexicon->names_agree ^= true;
	accepted = accepted || lexicon_accepts(lexicon, sentence);
	lexicon->names_agree ^= true;
	return accepted;
}

void tokenise_settle_names(struct lexicon *lexicon, const struct phrases *sentences)
{
	size_t accepted[2] = { 0 };
	for (size_t agree = 0; agree < 2; agree++) {
		lexicon->names_agree = agree;
		const uint8_t *answers = lexicon_ask(lexicon, sentences);
		for (size_t i = 0; i < sentences->count; i++)
			accepted[agree] += answers[i] == ANSWER_YES;
	}
	lexicon->names_agree = accepted[false] * 4 < accepted[true] * 3;
}

/* What works only at the very start, as "#!" does, or swallows the very end, is no token. */
static bool has_odd_edge(struct lexicon *lexicon, struct bytes text)
{
	return (lexicon->spacing.leading &&
	        !questions_accept_within(lexicon->questions, (struct surroundings){ .right = text },
	                                 bytes_of_string(" "))) ||
	       (!lexicon->spacing.ignores_tail &&
	        spacing_is_hollow(lexicon->questions, (struct surroundings){ .left = text }));
}

static bool is_puzzling(struct lexicon *lexicon, struct bytes text)
{
	struct phrase sentence;
	return questions_accept(lexicon->questions, text) && !tokenise(lexicon, text, &sentence) &&
	       !has_odd_edge(lexicon, text);
}

/* Cuts out what it can while the example stays valid and unexplained. The last byte stays, since a
 * token is best studied with something after it. */
static void shrink(struct lexicon *lexicon, struct buffer *example)
{
	struct buffer trial = { 0 };
	for (size_t size = example->size / 2; size > 0; size = size > 8 ? size / 2 : size - 1) {
		for (size_t at = 0; at + size < example->size;) {
			struct surroundings rest =
				surroundings_of(buffer_view(example), at, at + size);
			trial.size = 0;
			buffer_append(&trial, rest.left);
			buffer_append(&trial, rest.right);
			if (is_puzzling(lexicon, buffer_view(&trial))) {
				example->size = 0;
				buffer_append(example, buffer_view(&trial));
			} else {
				at += size > 8 ? size / 2 : 1;
			}
		}
	}
	buffer_finish(&trial);
}

/* Drops what the target does not look at. */
static void drop_tail(struct lexicon *lexicon, struct buffer *example)
{
	for (size_t size = 1; size < example->size; size++) {
		struct bytes head = { example->data, size };
		if (may_part(example->data[size - 1], example->data[size]) &&
		    questions_accept(lexicon->questions, head) &&
		    questions_accept(lexicon->questions,
		                     (struct bytes){ example->data, example->size - 1 }))
			example->size = size;
	}
}

static bool ends_token(struct lexicon *lexicon, struct bytes example, size_t at)
{
	uint8_t before = example.data[at - 1], after = example.data[at];
	if (!lexicon->spacing.free)
		return may_part(before, after) && !(is_word_byte(before) && is_word_byte(after));
	return may_part(before, after) &&
	       questions_accept_within(lexicon->questions, surroundings_of(example, at, at),
	                               bytes_of_string(" "));
}

static void cut(struct lexicon *lexicon, struct bytes example, struct pieces *pieces)
{
	size_t start = 0, first_hollow = 0, last_hollow = 0;
	for (size_t at = 1; at <= example.size; at++) {
		if (at < example.size &&
		    spacing_is_hollow(lexicon->questions, surroundings_of(example, at, at))) {
			first_hollow = first_hollow > start ? first_hollow : at;
			last_hollow = at;
		} else if (at == example.size || ends_token(lexicon, example, at)) {
			struct sighting piece = { .around = surroundings_of(example, start, at),
				                  .text = bytes_slice(example, start, at) };
			if (first_hollow > start) {
				piece.opener = bytes_slice(example, start, first_hollow);
				piece.closer = bytes_slice(example, last_hollow, at);
			}
			if (lexicon_match_blank(lexicon, piece.text) != piece.text.size)
				pieces->items[pieces->count++] = piece;
			start = at;
		}
	}
}

/* Whether most other letters or digits do in the place of its last one. */
static bool is_open(struct lexicon *lexicon, const struct sighting *piece)
{
	size_t end = piece->text.size;
	while (end > 0 && !is_word_byte(piece->text.data[end - 1]))
		end--;
	if (end == 0)
		return false;
	uint8_t last = piece->text.data[end - 1];
	uint8_t first = is_digit(last) ? '0' : is_upper(last) ? 'A' : 'a';
	size_t count = is_digit(last) ? 10 : 26, accepted = 0;
	for (size_t i = 0; i < count; i++) {
		uint8_t byte = (uint8_t)(first + i);
		struct surroundings inner = surroundings_of(piece->text, end - 1, end);
		struct bytes parts[] = { piece->around.left,
			                 inner.left,
			                 { &byte, 1 },
			                 inner.right,
			                 piece->around.right };
		questions_add(lexicon->questions, parts, 5);
	}
	const uint8_t *answers = questions_ask(lexicon->questions);
	for (size_t i = 0; i < count; i++)
		accepted += answers[i] == ANSWER_YES;
	return accepted >= (is_digit(last) ? 3 : 6);
}

static bool add_keyword(struct lexicon *lexicon, const struct sighting *piece)
{
	if (piece->text.size > MAX_KEYWORD_BYTES || lexicon->questions->over ||
	    !lexicon_add(lexicon, piece->text, NULL))
		return false;
	uint8_t swapped[MAX_KEYWORD_BYTES];
	bool swap = true;
	for (size_t i = 0; i < piece->text.size; i++) {
		uint8_t byte = piece->text.data[i];
		swapped[i] = is_letter(byte) && swap ? byte ^ 0x20 : byte;
		swap ^= is_letter(byte);
	}
	struct bytes mixed = { swapped, piece->text.size };
	lexicon->tokens[lexicon->count - 1].any_case =
		!bytes_equal(mixed, piece->text) && !is_open(lexicon, piece) &&
		questions_accept_within(lexicon->questions, piece->around, mixed);
	return true;
}

/* The gap at an index, with a blank to keep what goes there from the token before. */
static struct surroundings gap_at(struct lexicon *lexicon, size_t index, struct buffer *left)
{
	left->size = 0;
	buffer_append(left, lexicon->gaps.items[2 * index]);
	buffer_append_byte(left, ' ');
	return (struct surroundings){ buffer_view(left), lexicon->gaps.items[2 * index + 1] };
}

static bool is_comment(struct lexicon *lexicon, const struct sighting *piece)
{
	struct buffer left = { 0 };
	bool skipped =
		lexicon->spacing.free && lexicon->gaps.count > 0 &&
		questions_accept_within(lexicon->questions, piece->around, bytes_of_string(" "));
	for (size_t i = 0; skipped && i < lexicon->gaps.count / 2; i++)
		skipped = questions_accept_within(lexicon->questions, gap_at(lexicon, i, &left),
		                                  piece->text);
	buffer_finish(&left);
	return skipped;
}

static bool learn_comment(struct lexicon *lexicon, struct sighting piece)
{
	for (size_t i = 0; i < lexicon->comment_count; i++)
		if (token_class_widen(lexicon->comments[i], &piece, lexicon->rng))
			return true;
	if (lexicon->comment_count == LEXICON_MAX_COMMENTS)
		return false;
	struct buffer left = { 0 };
	piece.around = gap_at(lexicon, 0, &left);
	struct token_class *kind =
		token_class_create(lexicon->questions, true, &piece, lexicon->rng);
	buffer_finish(&left);
	if (kind)
		lexicon->comments[lexicon->comment_count++] = kind;
	return kind != NULL;
}

static bool learn_class(struct lexicon *lexicon, const struct sighting *piece)
{
	for (size_t i = 0; i < lexicon->count; i++) {
		struct token_class *known = lexicon->tokens[i].kind;
		if (known && token_class_widen(known, piece, lexicon->rng))
			return true;
	}
	struct token_class *kind =
		token_class_create(lexicon->questions, lexicon->spacing.free, piece, lexicon->rng);
	if (!kind)
		return false;
	/* What stands for the class must not be read as an earlier one. */
	struct buffer plain = { 0 };
	size_t token;
	automaton_plainest(&kind->automaton, &plain);
	bool taken = lexicon_match(lexicon, buffer_view(&plain), &token) == plain.size;
	bool added = lexicon_add(lexicon, taken ? piece->text : buffer_view(&plain), kind);
	buffer_finish(&plain);
	return added;
}

/* Where there are no blanks, a fixed word may well be a row of one-letter tokens. It is taken for
 * that if it is very short, or has such a token in it. */
static bool learn_letters(struct lexicon *lexicon, struct bytes word)
{
	size_t token, known = 0, before = lexicon->count;
	for (size_t i = 0; i < word.size; i++)
		known += lexicon_match(lexicon, bytes_slice(word, i, i + 1), &token) &&
		         !lexicon->tokens[token].kind;
	for (size_t i = 0; i < word.size && (known > 0 || word.size <= 2); i++)
		if (!lexicon_match(lexicon, bytes_slice(word, i, i + 1), &token))
			lexicon_add(lexicon, bytes_slice(word, i, i + 1), NULL);
	return lexicon->count > before;
}

static bool learn_piece(struct lexicon *lexicon, const struct sighting *piece)
{
	/* A joined line, or a byte-order mark, may be skipped just as a comment is. */
	bool is_odd = piece->text.size > 1 && !is_graphic(piece->text.data[piece->text.size - 1]);
	if ((piece->opener.size > 0 || is_odd) && is_comment(lexicon, piece))
		return learn_comment(lexicon, *piece);
	if (piece->opener.size > 0 || is_open(lexicon, piece))
		return learn_class(lexicon, piece);
	return (!lexicon->spacing.free && learn_letters(lexicon, piece->text)) ||
	       add_keyword(lexicon, piece);
}

/* A piece that reads as one of a class, but that no other of the class can stand for, is either a
 * keyword or one of a narrower class. */
static bool learn_if_special(struct lexicon *lexicon, const struct sighting *piece, size_t token)
{
	const struct lexeme *lexeme = &lexicon->tokens[token];
	if (!lexeme->kind || bytes_equal(buffer_view(&lexeme->text), piece->text) ||
	    questions_accept_within(lexicon->questions, piece->around, buffer_view(&lexeme->text)))
		return false;
	struct buffer other = { 0 };
	size_t accepted = 0;
	for (size_t i = 0; i < RESPELLINGS; i++) {
		other.size = 0;
		lexicon_spell_randomly(lexicon, token, &other);
		accepted += questions_accept_within(lexicon->questions, piece->around,
		                                    buffer_view(&other));
	}
	buffer_finish(&other);
	if (!is_open(lexicon, piece) && piece->opener.size == 0)
		return add_keyword(lexicon, piece);
	if (accepted * 4 > RESPELLINGS * 3)
		return false;
	struct token_class *part = token_class_create_part(lexeme->kind, piece, lexicon->rng);
	return part && lexicon_add(lexicon, piece->text, part);
}

/* A name that has to match another looks just like a keyword. */
static bool is_repeated(const struct pieces *pieces, size_t index)
{
	for (size_t i = 0; i < pieces->count; i++)
		if (i != index && bytes_equal(pieces->items[i].text, pieces->items[index].text))
			return true;
	return false;
}

/* With no blanks, a row of fixed tokens reads the same as a new token would. */
static bool is_spelled_already(const struct lexicon *lexicon, struct bytes text)
{
	struct phrase phrase;
	if (lexicon->spacing.free || !lexicon_split(lexicon, text, &phrase))
		return false;
	for (size_t i = 0; i < phrase_view(&phrase).size; i++)
		if (lexicon->tokens[phrase.tokens[i]].kind)
			return false;
	return true;
}

static bool learn_from_pieces(struct lexicon *lexicon, const struct pieces *pieces)
{
	size_t tokens[MAX_EXAMPLE_BYTES];
	for (size_t i = 0; i < pieces->count; i++) {
		const struct sighting *piece = &pieces->items[i];
		if (lexicon_match(lexicon, piece->text, &tokens[i]) != piece->text.size &&
		    !is_spelled_already(lexicon, piece->text))
			return learn_piece(lexicon, piece);
	}
	for (size_t i = 0; i < pieces->count; i++)
		if (!is_repeated(pieces, i) &&
		    learn_if_special(lexicon, &pieces->items[i], tokens[i]))
			return true;
	return false;
}

bool tokenise_learn(struct lexicon *lexicon, struct bytes example)
{
	struct buffer small = { 0 };
	struct pieces pieces = { .count = 0 };
	buffer_append(&small, example);
	if (lexicon->spacing.ignores_tail)
		drop_tail(lexicon, &small);
	if (is_puzzling(lexicon, buffer_view(&small))) {
		shrink(lexicon, &small);
		if (lexicon->spacing.ignores_tail)
			drop_tail(lexicon, &small);
		if (small.size <= MAX_EXAMPLE_BYTES)
			cut(lexicon, buffer_view(&small), &pieces);
	}
	bool learned = !lexicon->questions->over && learn_from_pieces(lexicon, &pieces);
	buffer_finish(&small);
	return learned;
}

static bool opens(const struct token_class *kind, struct bytes token)
{
	return kind && kind->family == CLASS_QUOTED &&
	       bytes_contain(token, buffer_view(&kind->opener));
}

static bool opens_something(const struct lexicon *lexicon, struct bytes token)
{
	for (size_t i = 0; i < lexicon->count; i++)
		if (opens(lexicon->tokens[i].kind, token))
			return true;
	for (size_t i = 0; i < lexicon->comment_count; i++)
		if (opens(lexicon->comments[i], token))
			return true;
	return false;
}

void tokenise_adopt(struct lexicon *lexicon, struct bytes token)
{
	size_t known, letters = 0, marks = 0;
	for (size_t i = 0; i < token.size; i++) {
		letters += is_word_byte(token.data[i]);
		marks += is_punctuation(token.data[i]);
	}
	if (token.size == 0 || token.size > MAX_KEYWORD_BYTES || opens_something(lexicon, token) ||
	    is_spelled_already(lexicon, token))
		return;
	bool is_word = letters == token.size && token.size > 1 && !is_digit(token.data[0]);
	if ((is_word || marks == token.size) &&
	    (lexicon_match(lexicon, token, &known) != token.size ||
	     (is_word && lexicon->tokens[known].kind &&
	      !token_class_admits(lexicon->tokens[known].kind, token))))
		lexicon_add(lexicon, token, NULL);
}

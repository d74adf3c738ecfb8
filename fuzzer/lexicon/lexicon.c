#include "lexicon/lexicon.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "lexicon/priors.h"

#define SPACING_MEMORY 64 /* gaps */

bool has_letter(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (is_letter(text.data[i]))
			return true;
	return false;
}

static size_t new_token(struct lexicon *lexicon, enum token_kind kind, struct bytes text)
{
	lexicon->tokens[lexicon->count] = (struct token){ .kind = kind, .text = snippet_of(text) };
	if (text.size == 1 && !is_word_byte(text.data[0]))
		lexicon->by_byte[text.data[0]] = (uint16_t)lexicon->count;
	return lexicon->count++;
}

void lexicon_init(struct lexicon *lexicon)
{
	static const char *const first[] = { "", "a", "A", "1", " ", "\n", "\t" };
	memset(lexicon, 0, sizeof *lexicon);
	for (size_t i = 0; i < COUNT_OF(first); i++)
		new_token(lexicon, TOKEN_IS_BASIC, bytes_of_string(first[i]));
	for (size_t i = 0; i < prior_count(PRIOR_MARKS); i++)
		new_token(lexicon, TOKEN_IS_BASIC, prior_at(PRIOR_MARKS, i));
	for (size_t i = 0; i < prior_count(PRIOR_QUOTES); i++)
		lexicon_add_quoted(lexicon, prior_at(PRIOR_QUOTES, i), prior_at(PRIOR_QUOTES, i),
		                   USUAL_ESCAPE, false);
	for (uint8_t byte = 0; byte < 0x80; byte++)
		lexicon->name_bytes[byte] = is_word_byte(byte);
}

void lexicon_finish(struct lexicon *lexicon)
{
	hash_map_finish(&lexicon->by_text);
}

size_t lexicon_find(const struct lexicon *lexicon, struct bytes text)
{
	if (text.size == 1 && !is_word_byte(text.data[0]))
		return lexicon->by_byte[text.data[0]];
	const uint64_t *token = hash_map_find(&lexicon->by_text, bytes_hash(text, 0));
	return token ? *token : TOKEN_NONE;
}

size_t lexicon_add(struct lexicon *lexicon, struct bytes text)
{
	size_t token = lexicon_find(lexicon, text);
	if (token || text.size == 0 || text.size > MAX_TOKEN_BYTES || lexicon->count == MAX_TOKENS)
		return token;
	token = new_token(lexicon, has_letter(text) ? TOKEN_IS_WORD : TOKEN_IS_OPERATOR, text);
	*hash_map_at(&lexicon->by_text, bytes_hash(text, 0)) = token;
	for (size_t i = 1; i < text.size; i++)
		lexicon->inner_pairs[text.data[i - 1]][text.data[i] / 8] |=
			(uint8_t)(1 << text.data[i] % 8);
	/* The plain name must not be a keyword. */
	for (size_t name = TOKEN_NAME; is_name(name); name++) {
		uint8_t *letter = lexicon->tokens[name].text.data;
		while (to_lower(*letter) < 'z' && lexicon_find(lexicon, token_text(lexicon, name)))
			++*letter;
	}
	return token;
}

void lexicon_add_quoted(struct lexicon *lexicon, struct bytes opener, struct bytes closer,
                        uint8_t escape, bool is_comment)
{
	struct token *opening = &lexicon->tokens[lexicon_add(lexicon, opener)];
	if (opening == lexicon->tokens || opening->opens || lexicon->count == MAX_TOKENS)
		return;
	opening->opens = (uint16_t)new_token(lexicon, TOKEN_IS_QUOTED, NO_BYTES);
	struct token *quoted = &lexicon->tokens[opening->opens];
	snippet_append(&quoted->text, opener);
	snippet_append_byte(&quoted->text, 'a');
	snippet_append(&quoted->text, closer);
	quoted->opener_size = (uint8_t)opener.size;
	quoted->escape = escape;
	quoted->is_comment = is_comment;
}

static void count_gap(int16_t *count, bool has_space)
{
	if ((has_space ? *count : -*count) < SPACING_MEMORY)
		*count = (int16_t)(*count + (has_space ? 1 : -1));
}

void lexicon_note_gap(struct lexicon *lexicon, uint8_t last, uint8_t next, bool has_space)
{
	if (is_space(last) || is_space(next) || (is_word_byte(last) && is_word_byte(next)))
		return;
	count_gap(&lexicon->usual_spacing, has_space);
	if (!is_word_byte(last))
		count_gap(&lexicon->spacing[0][last], has_space);
	if (!is_word_byte(next))
		count_gap(&lexicon->spacing[1][next], has_space);
}

bool lexicon_would_join(const struct lexicon *lexicon, struct bytes text, struct bytes piece)
{
	if (text.size == 0 || piece.size == 0)
		return false;
	uint8_t last = text.data[text.size - 1], next = piece.data[0];
	if (is_punctuation(last) && is_punctuation(next))
		return lexicon_find(lexicon, (struct bytes){ (const uint8_t[]){ last, next }, 2 });
	/* In some languages, a string right after a word is a part of it. */
	return lexicon->name_bytes[last] &&
	       (lexicon->name_bytes[next] ||
	        (piece.size > 1 && lexicon->tokens[lexicon->by_byte[next]].opens));
}

bool lexicon_needs_space(const struct lexicon *lexicon, struct bytes text, struct bytes piece)
{
	if (text.size == 0 || piece.size == 0)
		return false;
	uint8_t last = text.data[text.size - 1], next = piece.data[0];
	if (is_space(last) || is_space(next))
		return false;
	int after = lexicon->spacing[0][last], before = lexicon->spacing[1][next];
	return lexicon_would_join(lexicon, text, piece) || after > 0 || before > 0 ||
	       (after == 0 && before == 0 && lexicon->usual_spacing > 0);
}

void lexicon_join(const struct lexicon *lexicon, struct buffer *text, size_t start,
                  struct bytes piece)
{
	if (lexicon_needs_space(lexicon, bytes_from(buffer_view(text), start), piece))
		buffer_append_byte(text, ' ');
	buffer_append(text, piece);
}

void batch_join(struct batch *batch, const struct lexicon *lexicon, struct bytes text,
                struct bytes piece, struct bytes rest)
{
	batch_write(batch, text);
	lexicon_join(lexicon, &batch->text, batch->open, piece);
	lexicon_join(lexicon, &batch->text, batch->open, rest);
	batch_end(batch, 0);
}

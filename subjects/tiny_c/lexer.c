#include "lexer.h"

static const char *const keyword_names[] = { "do", "else", "if", "while" };

static bool has_between(const struct lexer *lexer, size_t at, char low, char high)
{
	return at < lexer->size && lexer->text[at] >= low && lexer->text[at] <= high;
}

static void reach(struct lexer *lexer, size_t at)
{
	if (at > lexer->furthest)
		lexer->furthest = at;
}

static bool move_to(struct lexer *lexer, size_t at)
{
	while (has_between(lexer, at, ' ', ' ') || has_between(lexer, at, '\t', '\r'))
		at++;
	lexer->at = at;
	reach(lexer, at);
	return true;
}

/* A word takes in every letter that follows. */
static bool end_word(struct lexer *lexer, size_t end)
{
	reach(lexer, end);
	return !has_between(lexer, end, 'a', 'z') && move_to(lexer, end);
}

void lexer_init(struct lexer *lexer, const uint8_t *text, size_t size)
{
	lexer->text = text;
	lexer->size = size;
	lexer->furthest = 0;
	keyword_trie_init(&lexer->keywords, keyword_names,
	                  sizeof keyword_names / sizeof keyword_names[0]);
	move_to(lexer, 0);
}

bool lexer_take_mark(struct lexer *lexer, char mark)
{
	return has_between(lexer, lexer->at, mark, mark) && move_to(lexer, lexer->at + 1);
}

bool lexer_take_keyword(struct lexer *lexer, enum keyword keyword)
{
	/* No two keywords start alike, so the first letter says which one the trie will follow. */
	char first = keyword_names[keyword][0];
	if (!has_between(lexer, lexer->at, first, first))
		return false;
	struct keyword_match match = keyword_trie_match(&lexer->keywords, lexer->text + lexer->at,
	                                                lexer->size - lexer->at);
	reach(lexer, lexer->at + match.size);
	return match.keyword == (int)keyword && end_word(lexer, lexer->at + match.size);
}

bool lexer_take_variable(struct lexer *lexer, uint32_t *number)
{
	if (!has_between(lexer, lexer->at, 'a', 'z'))
		return false;
	*number = (uint32_t)(lexer->text[lexer->at] - 'a');
	return end_word(lexer, lexer->at + 1);
}

bool lexer_take_integer(struct lexer *lexer, uint32_t *value)
{
	size_t end = lexer->at;
	for (*value = 0; has_between(lexer, end, '0', '9'); end++)
		*value = *value * 10 + (uint32_t)(lexer->text[end] - '0');
	return end > lexer->at && move_to(lexer, end);
}

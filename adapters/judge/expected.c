#include "adapters/judge/expected.h"

#include <ctype.h>

#include "adapters/rules/text.h"
#include "base/alloc.h"

#define MAX_TOKENS 32

void expected_add_defaults(struct pattern_list *patterns)
{
	static const char *const phrases[] = {
		"(?i)(?<list>'[^ ]+'|\"[^ ]+\"|`[^ ]+[`']) (?:is |was )?expected",
		"(?i)\\b(?:expect(?:ed|ing|s)?|missing|wanted):? "
		"(?!near |at |after |before |in |\\(to )(?:one of:? )?(?<list>.+?)"
		"(?:[,;]? (?:but|near|at|before|after|got|found|in|on|not|instead)[ :]|$)",
	};
	struct error unused;
	for (size_t i = 0; i < COUNT_OF(phrases); i++)
		pattern_list_add(patterns, bytes_of_string(phrases[i]), &unused);
}

static void add_token(struct bytes_list *tokens, struct bytes token)
{
	for (size_t i = 0; i < token.size; i++)
		if (!isprint(token.data[i]))
			return;
	for (size_t i = 0; i < tokens->count; i++)
		if (bytes_equal(tokens->items[i], token))
			return;
	if (token.size > 0 && tokens->count < MAX_TOKENS)
		bytes_list_add(tokens, token);
}

/* Returns whether anything was quoted. */
static bool add_quoted(struct bytes_list *tokens, struct bytes list)
{
	bool found = false;
	for (size_t open = 0; open + 2 < list.size; open++) {
		uint8_t quote = list.data[open];
		if (!strchr("'\"`", quote) || (open > 0 && isalnum(list.data[open - 1])))
			continue;
		size_t close = open + 2;
		while (close < list.size && list.data[close] != quote &&
		       !(quote == '`' && list.data[close] == '\''))
			close++;
		if (close == list.size)
			continue;
		add_token(tokens, bytes_slice(list, open + 1, close));
		found = true;
		open = close;
	}
	return found;
}

static void add_words(struct bytes_list *tokens, struct bytes list)
{
	for (struct bytes word; text_split(&list, ' ', &word);) {
		if (word.size > 1 && strchr(",.)", word.data[word.size - 1]))
			word.size--;
		if (!bytes_equal(word, bytes_of_string("or")))
			add_token(tokens, word);
	}
}

void expected_extract(const struct pattern_list *patterns, struct bytes text,
                      struct bytes_list *tokens)
{
	for (size_t i = 0; i < patterns->count; i++) {
		struct pattern *pattern = patterns->items[i];
		for (size_t from = 0; from < text.size && pattern_find(pattern, text, from);) {
			struct bytes match = pattern_match(pattern), list = match;
			pattern_group(pattern, "list", &list);
			if (!add_quoted(tokens, list))
				add_words(tokens, list);
			from = size_max(from + 1, (size_t)(match.data - text.data) + match.size);
		}
	}
}

#include "grammar/learn/lexicon.h"

void lexicon_finish(struct lexicon *lexicon)
{
	for (size_t i = 0; i < lexicon->count; i++) {
		buffer_finish(&lexicon->tokens[i].text);
		buffer_finish(&lexicon->tokens[i].initials);
		token_class_destroy(lexicon->tokens[i].kind);
	}
	for (size_t i = 0; i < lexicon->comment_count; i++)
		token_class_destroy(lexicon->comments[i]);
	bytes_list_finish(&lexicon->gaps);
	buffer_finish(&lexicon->scratch);
	buffer_finish(&lexicon->answers);
}

static void find_initials(struct lexeme *name)
{
	const uint8_t *next = name->kind->automaton.next[AUTOMATON_START];
	uint8_t own = name->text.data[0];
	for (uint8_t step = 0; step < 26 && is_letter(own); step++) {
		uint8_t first = is_lower(own) ? 'a' : 'A';
		uint8_t initial = (uint8_t)(first + (own - first + 26 - step) % 26);
		if (next[initial] == next[own])
			buffer_append_byte(&name->initials, initial);
	}
}

bool lexicon_add(struct lexicon *lexicon, struct bytes text, struct token_class *kind)
{
	if (lexicon->count == LEXICON_MAX_TOKENS) {
		token_class_destroy(kind);
		return false;
	}
	struct lexeme *token = &lexicon->tokens[lexicon->count++];
	*token = (struct lexeme){ .kind = kind };
	buffer_append(&token->text, text);
	if (kind && kind->family == CLASS_NAME && text.size > 0)
		find_initials(token);
	return true;
}

static size_t match_token(const struct lexeme *token, struct bytes text)
{
	if (token->kind)
		return automaton_match(&token->kind->automaton, text);
	if (token->text.size > text.size)
		return 0;
	for (size_t i = 0; i < token->text.size; i++) {
		uint8_t wanted = token->text.data[i], found = text.data[i];
		if (token->any_case ? to_lower(wanted) != to_lower(found) : wanted != found)
			return 0;
	}
	return token->text.size;
}

static bool wins_tie(const struct lexicon *lexicon, size_t later, size_t earlier)
{
	const struct token_class *kind = lexicon->tokens[later].kind;
	return !kind || (kind->is_part && lexicon->tokens[earlier].kind);
}

size_t lexicon_match(const struct lexicon *lexicon, struct bytes text, size_t *token)
{
	size_t longest = 0;
	for (size_t i = 0; i < lexicon->count; i++) {
		size_t size = match_token(&lexicon->tokens[i], text);
		if (size > longest ||
		    (size > 0 && size == longest && wins_tie(lexicon, i, *token))) {
			longest = size;
			*token = i;
		}
	}
	return longest;
}

size_t lexicon_match_blank(const struct lexicon *lexicon, struct bytes text)
{
	size_t longest = text.size > 0 && byte_set_has(&lexicon->spacing.blanks, text.data[0]);
	for (size_t i = 0; i < lexicon->comment_count; i++)
		longest =
			size_max(longest, automaton_match(&lexicon->comments[i]->automaton, text));
	return longest;
}

bool lexicon_split(const struct lexicon *lexicon, struct bytes text, struct phrase *sentence)
{
	*sentence = (struct phrase){ 0 };
	while (text.size > 0) {
		size_t token = 0;
		size_t size = lexicon_match_blank(lexicon, text);
		if (size == 0) {
			size = lexicon_match(lexicon, text, &token);
			phrase_append_token(sentence, token);
		}
		if (size == 0)
			return false;
		text = bytes_slice(text, size, text.size);
	}
	return true;
}

void lexicon_spell(const struct lexicon *lexicon, const struct phrase *phrase, struct buffer *text)
{
	struct bytes tokens = phrase_view(phrase);
	for (size_t i = 0, names = 0; i < tokens.size; i++) {
		const struct lexeme *lexeme = &lexicon->tokens[tokens.data[i]];
		if (i > 0 ? lexicon->spacing.free : lexicon->spacing.leading)
			buffer_append_byte(text, ' ');
		buffer_append(text, buffer_view(&lexeme->text));
		if (lexeme->initials.size > 0 && !lexicon->names_agree)
			text->data[text->size - lexeme->text.size] =
				lexeme->initials.data[names++ % lexeme->initials.size];
	}
}

void lexicon_spell_randomly(const struct lexicon *lexicon, size_t token, struct buffer *text)
{
	const struct lexeme *lexeme = &lexicon->tokens[token];
	if (lexeme->kind)
		automaton_sample(&lexeme->kind->automaton, lexicon->rng, text);
	else
		buffer_append(text, buffer_view(&lexeme->text));
}

static struct bytes spelled(struct lexicon *lexicon, const struct phrase *sentence)
{
	lexicon->scratch.size = 0;
	if (phrase_fits(sentence))
		lexicon_spell(lexicon, sentence, &lexicon->scratch);
	return buffer_view(&lexicon->scratch);
}

/* For a sentence whose spelling the target accepts. */
static bool counts_whole(struct lexicon *lexicon, const struct phrase *sentence)
{
	if (!phrase_fits(sentence))
		return false;
	if (!lexicon->spacing.ignores_tail || sentence->count < 2)
		return true;
	struct phrase shorter = phrase_slice(sentence, 0, sentence->count - 1U);
	return !questions_accept(lexicon->questions, spelled(lexicon, &shorter));
}

const uint8_t *lexicon_ask(struct lexicon *lexicon, const struct phrases *sentences)
{
	for (size_t i = 0; i < sentences->count; i++) {
		struct bytes text = spelled(lexicon, &sentences->items[i]);
		questions_add(lexicon->questions, &text, 1);
	}
	const uint8_t *answers = questions_ask(lexicon->questions);
	buffer_reserve(&lexicon->answers, sentences->count + 1);
	for (size_t i = 0; i < sentences->count; i++) {
		const struct phrase *sentence = &sentences->items[i];
		bool void_answer = answers[i] == ANSWER_YES ? !counts_whole(lexicon, sentence)
		                                            : !phrase_fits(sentence);
		lexicon->answers.data[i] = void_answer ? ANSWER_NO : answers[i];
	}
	return lexicon->answers.data;
}

bool lexicon_accepts(struct lexicon *lexicon, const struct phrase *sentence)
{
	return questions_accept(lexicon->questions, spelled(lexicon, sentence)) &&
	       counts_whole(lexicon, sentence);
}

#include "search/moves/name_bytes.h"

#include "base/ascii.h"

#define MAX_CONTEXTS 24
#define MAX_KEYWORDS 6

static void add_spelling(struct slate *slate, struct bytes start, struct bytes after, uint8_t byte,
                         const char *pattern)
{
	slate_write(slate, start);
	for (; *pattern; pattern++)
		buffer_append_byte(&slate->text, *pattern == '?' ? byte : (uint8_t)*pattern);
	slate_add(slate, after, NO_BYTES, NO_BYTES, byte);
}

/* `start` ends in a word. A byte belongs to names if it can go on that word, in the middle and at
 * the end, but not after a space. */
static void test_word(struct knowledge *knowledge, struct bytes start, struct bytes after)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct slate endings = { 0 };
	for (uint8_t byte = 0; byte < 0x80; byte++)
		if (is_punctuation(byte) && !vocabulary->name_bytes[byte])
			add_spelling(&endings, start, after, byte, "?");
	asker_ask(&knowledge->asker, &endings);

	struct slate checks = { 0 };
	for (size_t i = 0; i < endings.count; i++) {
		if (!is_valid(slate_answer(&endings, i)))
			continue;
		add_spelling(&checks, start, after, (uint8_t)endings.items[i].tag, "???a");
		add_spelling(&checks, start, after, (uint8_t)endings.items[i].tag, " ?");
		add_spelling(&checks, start, after, (uint8_t)endings.items[i].tag, "?a )");
	}
	asker_ask(&knowledge->asker, &checks);
	for (size_t i = 0; i < checks.count && !knowledge->asker.stopped; i += 3)
		if (is_valid(slate_answer(&checks, i)) && !is_valid(slate_answer(&checks, i + 1)) &&
		    !is_valid(slate_answer(&checks, i + 2)))
			vocabulary_add_name_byte(vocabulary, (uint8_t)checks.items[i].tag);
	slate_finish(&endings);
	slate_finish(&checks);
}

static void test_sample(struct knowledge *knowledge, struct name_byte_tests *tests,
                        const struct sample *sample)
{
	for (size_t i = 0; i < sample->count && tests->contexts.count < MAX_CONTEXTS; i++) {
		if (sample->tokens[i].symbol != SYMBOL_NAME)
			continue;
		uint64_t key = fact_key(1, symbol_before((struct cut){ sample, i }), 0, 0);
		if (hash_map_add(&tests->contexts, key))
			test_word(knowledge, sample_span(sample, 0, i + 1),
			          sample_rest(sample, i + 1));
	}
}

void name_bytes_update(struct knowledge *knowledge, struct name_byte_tests *tests)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	if (!vocabulary->has_spaces)
		return;
	for (; tests->symbols_read < vocabulary->count; tests->symbols_read++)
		if (vocabulary->symbols[tests->symbols_read].kind == KIND_KEYWORD &&
		    tests->keywords_tested++ < MAX_KEYWORDS)
			test_word(knowledge, symbol_text(vocabulary, tests->symbols_read),
			          NO_BYTES);
	for (; tests->samples_read < knowledge->corpus.count; tests->samples_read++)
		test_sample(knowledge, tests, &knowledge->corpus.samples[tests->samples_read]);
}

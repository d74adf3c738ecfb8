#include "search/moves/spelling.h"

#include "base/ascii.h"

#define MOST_BRANCHES 6 /* with more ways on, a token has ended and another is beginning */
#define MOST_LETTERS 20
#define MAX_STEMS 64

static void learn(struct knowledge *knowledge, const struct site *site, struct bytes token)
{
	struct slate slate = { 0 };
	slate_add(&slate, buffer_view(&site->before), token, NO_BYTES, 0);
	asker_ask(&knowledge->asker, &slate);
	if (is_viable(slate_answer(&slate, 0))) {
		knowledge_learn_token(knowledge, token, false);
		knowledge_offer_prefix(knowledge, slate_text(&slate, 0), slate_answer(&slate, 0),
		                       0);
	}
	slate_finish(&slate);
}

/* Learns the stem if it is a whole token, and adds to stems those that may be longer ones. */
static void grow_once(struct knowledge *knowledge, const struct site *site, struct bytes stem,
                      struct bytes_list *stems)
{
	struct bytes after = buffer_view(&site->after);
	struct slate slate = { 0 };
	slate_add(&slate, buffer_view(&site->before), stem, NO_BYTES, 0);
	for (uint8_t byte = ' '; byte < 0x7f; byte++) {
		slate_write(&slate, buffer_view(&site->before));
		slate_add(&slate, stem, (struct bytes){ &byte, 1 }, after, byte);
	}
	asker_ask(&knowledge->asker, &slate);

	struct snippet letters = { 0 };
	struct snippet others = { 0 };
	bool is_abbreviation = false;
	for (size_t i = 1; i < slate.count; i++) {
		struct answer answer = slate_answer(&slate, i);
		uint8_t byte = (uint8_t)slate.items[i].tag;
		if (is_upper(byte) && answers_alike(answer, slate_answer(&slate, i + 'a' - 'A')))
			continue;
		is_abbreviation |=
			is_letter(byte) && is_valid(answer) && is_valid(slate_answer(&slate, 0));
		if (after.size ? reads_past(answer, site->before.size + stem.size + 1)
		               : is_viable(answer))
			snippet_append_byte(is_word_byte(byte) ? &letters : &others, byte);
	}
	/* A target that judges several bytes at once may count punctuation among them. */
	bool takes_punctuation = after.size > 0 && letters.size == 0 && others.size == 1;
	/* What any letter may follow, and no space, is a name that has not been judged yet. */
	bool is_unjudged = after.size == 0 && knowledge->vocabulary.has_spaces &&
	                   letters.size >= MOST_LETTERS && !is_viable(slate_answer(&slate, 1));
	if (takes_punctuation)
		letters = others;
	else if (!is_unjudged &&
	         ((letters.size > MOST_BRANCHES && stem.size > 1) ||
	          (!is_abbreviation && (others.size > 0 || is_valid(slate_answer(&slate, 0))))))
		learn(knowledge, site, stem);
	for (size_t i = 0; letters.size <= MOST_BRANCHES && i < letters.size; i++) {
		struct snippet longer = snippet_of(stem);
		snippet_append_byte(&longer, letters.data[i]);
		bytes_list_add(stems, snippet_view(&longer));
	}
	slate_finish(&slate);
}

void spelling_grow(struct knowledge *knowledge, const struct site *site, struct bytes stem)
{
	struct bytes_list stems = { 0 };
	bytes_list_add(&stems, stem);
	for (size_t i = 0; i < size_min(stems.count, MAX_STEMS); i++)
		if (stems.items[i].size <= MAX_TOKEN_BYTES)
			grow_once(knowledge, site, stems.items[i], &stems);
	bytes_list_finish(&stems);
}

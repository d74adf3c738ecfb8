#include "campaign/near_misses.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/word.h"

enum {
	MIN_NAME_BYTES = 3,
	MAX_INPUT_BYTES = 200,
	FREE_PROPOSALS = 100,
	JUDGED_PER_PROPOSAL = 8,
	MAX_PROPOSALS = 50000,
};

/* What goes before and after a name. */
static const char *const forms[][2] = {
	{ "", "\n" },       { "", ";\n" },   { "", " {}\n" },    { "", " 1\n" },
	{ "", " \"a\"\n" }, { "", " 1;\n" }, { "", "=1\n" },     { "", ": 1\n" },
	{ "[", "]\n" },     { "<", "/>" },   { "{\"", "\":1}" },
};

void near_misses_finish(struct near_misses *misses)
{
	bytes_list_finish(&misses->words);
	bytes_list_finish(&misses->inputs);
	hash_map_finish(&misses->proposed);
}

/* Leaves the buffer empty. */
static void propose(struct near_misses *misses, struct buffer *input, bool is_shortened)
{
	uint64_t hash = bytes_hash(buffer_view(input), 0);
	if (misses->proposed.count < MAX_PROPOSALS && hash_map_add(&misses->proposed, hash)) {
		*hash_map_at(&misses->proposed, hash) = is_shortened;
		bytes_list_add(&misses->inputs, buffer_view(input));
	}
	input->size = 0;
}

static void propose_name(struct near_misses *misses, struct bytes input, struct bytes name)
{
	struct buffer text = { 0 };
	bytes_list_add(&misses->words, name);
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		buffer_append(&text, input);
		if (input.size && is_word_byte(input.data[input.size - 1]))
			buffer_append_byte(&text, ' ');
		buffer_append(&text, bytes_of_string(forms[i][0]));
		buffer_append(&text, name);
		buffer_append(&text, bytes_of_string(forms[i][1]));
		propose(misses, &text, false);
	}
	buffer_finish(&text);
}

void near_misses_add_named(struct near_misses *misses, struct bytes input, struct bytes message)
{
	for (size_t at = 0; at < message.size; at++) {
		if (!is_quote(message.data[at]))
			continue;
		size_t end = word_end(message, at + 1);
		struct bytes name = bytes_slice(message, at + 1, end);
		if (name.size >= MIN_NAME_BYTES && end < message.size &&
		    is_quote(message.data[end]) && !bytes_contain(input, name))
			propose_name(misses, input, name);
	}
}

void near_misses_omit_words(struct near_misses *misses, struct bytes input, uint64_t judged)
{
	const uint64_t *is_shortened = hash_map_find(&misses->proposed, bytes_hash(input, 0));
	if (input.size > MAX_INPUT_BYTES || (is_shortened && *is_shortened) ||
	    misses->proposed.count > FREE_PROPOSALS + judged / JUDGED_PER_PROPOSAL)
		return;
	struct buffer text = { 0 };
	for (size_t at = 0, end; at < input.size; at = end + 1) {
		end = word_end(input, at);
		if (end == at)
			continue;
		buffer_append(&text, bytes_slice(input, 0, at));
		buffer_append(&text, bytes_slice(input, end, input.size));
		propose(misses, &text, true);
	}
	buffer_finish(&text);
}

void near_misses_offer(struct near_misses *misses, struct search *search)
{
	for (size_t i = 0; i < misses->words.count; i++)
		search_offer_token(search, misses->words.items[i]);
	for (size_t i = 0; i < misses->inputs.count; i++)
		search_offer_input(search, misses->inputs.items[i], false);
	bytes_list_finish(&misses->words);
	bytes_list_finish(&misses->inputs);
}

#include "search/baseline.h"

#include "base/ascii.h"
#include "base/bits.h"

#define MAX_SYMBOLS 4096
#define MAX_TRAITS 8000 /* each kept input adds one at least, so the queue cannot fill */
#define LONGEST_TOLD_WORD 8

static void add_symbol(struct baseline *baseline, struct bytes symbol)
{
	if (symbol.size > 0 && baseline->symbols.count < MAX_SYMBOLS &&
	    hash_map_add(&baseline->symbol_set, bytes_hash(symbol, 0)))
		bytes_list_add(&baseline->symbols, symbol);
}

void baseline_init(struct baseline *baseline, const struct search_setup *setup)
{
	const struct search_options *options = &setup->options;
	*baseline = (struct baseline){ .setup = setup, .rng = { options->seed } };
	for (size_t i = 0; i < options->alphabet.size; i++)
		add_symbol(baseline, bytes_slice(options->alphabet, i, i + 1));
	for (uint8_t byte = 0; options->alphabet.size == 0 && byte < 0x80; byte++)
		if (is_graphic(byte) || is_space(byte))
			add_symbol(baseline, (struct bytes){ &byte, 1 });
	for (size_t i = 0; i < options->tokens.count; i++)
		add_symbol(baseline, options->tokens.items[i]);
}

void baseline_finish(struct baseline *baseline)
{
	bytes_list_finish(&baseline->symbols);
	bytes_list_finish(&baseline->offered);
	hash_map_finish(&baseline->symbol_set);
	hash_map_finish(&baseline->traits);
}

/* Reads one word, or one other byte, and says what it looks like. */
static uint64_t next_look(struct bytes input, size_t *at)
{
	size_t start = (*at)++;
	uint8_t byte = input.data[start];
	if (!is_letter(byte))
		return is_digit(byte) ? '0' : byte >= 0x80 ? 0x80 : byte;
	while (*at < input.size && is_letter(input.data[*at]))
		++*at;
	return 0x100 + size_min(*at - start, LONGEST_TOLD_WORD);
}

static bool add_trait(struct baseline *baseline, uint64_t kind, uint64_t value)
{
	return baseline->traits.count < MAX_TRAITS &&
	       hash_map_add(&baseline->traits, mix_bits(value * 4 + kind));
}

/* Records the input's traits. Returns why it is worth keeping, or NULL. */
static const char *add_traits(struct baseline *baseline, struct bytes input)
{
	const char *reason = NULL;
	if (add_trait(baseline, 1, bit_length(input.size)))
		reason = "size";
	uint64_t previous = 0x200;
	for (size_t at = 0; at < input.size;) {
		uint64_t look = next_look(input, &at);
		if (add_trait(baseline, 2, previous << 16 | look))
			reason = "context";
		previous = look;
	}
	return reason;
}

bool baseline_validate(struct baseline *baseline, const struct bytes *inputs, size_t count,
                       struct verdict *verdicts)
{
	const struct search_setup *setup = baseline->setup;
	if (!setup->validator.validate(setup->validator.context, inputs, count, verdicts))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (verdicts[i].kind != VERDICT_COMPLETE)
			continue;
		const char *reason = add_traits(baseline, inputs[i]);
		if (reason)
			setup->listener.keep(setup->listener.context, inputs[i], reason);
	}
	return true;
}

bool baseline_validate_offered(struct baseline *baseline)
{
	struct bytes_list offered = baseline->offered;
	baseline->offered = (struct bytes_list){ 0 };
	struct verdict verdicts[SEARCH_BATCH];
	bool going = true;
	for (size_t done = 0; going && done < offered.count; done += SEARCH_BATCH)
		going = baseline_validate(baseline, offered.items + done,
		                          size_min(SEARCH_BATCH, offered.count - done), verdicts);
	bytes_list_finish(&offered);
	return going;
}

void baseline_offer_input(void *state, struct bytes input, enum offer offer)
{
	struct baseline *baseline = state;
	if (offer == OFFER_KEPT)
		add_traits(baseline, input);
	else
		bytes_list_add(&baseline->offered, input);
}

void baseline_offer_token(void *state, struct bytes token)
{
	add_symbol(state, token);
}

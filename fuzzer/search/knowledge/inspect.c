#include "search/knowledge/inspect.h"

#include "base/ascii.h"
#include "search/knowledge/knowledge.h"

#define MAX_INSPECTED 24
#define SHORT_ENOUGH 4 /* tokens */
#define SHORTENING_ROUNDS 6
#define CUTS_PER_ROUND 12
#define DRAWS_PER_ROUND 60

void reading_init(struct reading *reading, const struct vocabulary *vocabulary, struct bytes text,
                  uint32_t signature)
{
	size_t count = lex(vocabulary, text, reading->tokens);
	reading->sample = (struct sample){ text, reading->tokens, count, signature };
	memset(reading->essential, 0, count);
}

void reading_copy_fillers(struct reading *reading, const struct sample *earlier)
{
	size_t old = 0;
	for (size_t i = 0; i < reading->sample.count; i++) {
		while (old < earlier->count && earlier->tokens[old].end <= reading->tokens[i].start)
			old++;
		if (old < earlier->count && earlier->tokens[old].symbol == SYMBOL_FILLER)
			reading->tokens[i].symbol = SYMBOL_FILLER;
	}
}

struct snippet misspell(const struct vocabulary *vocabulary, struct bytes word, size_t n)
{
	struct snippet wrong = snippet_of(word);
	uint8_t *last = &wrong.data[wrong.size - 1];
	uint8_t right = *last;
	for (const char *letter = "qzjkwvyghbmu"; *letter; letter++) {
		*last = is_upper(right) ? to_upper((uint8_t)*letter) : (uint8_t)*letter;
		struct meaning meaning = vocabulary_find(vocabulary, snippet_view(&wrong));
		if (*last != right && !meaning.symbol && !meaning.name && n-- == 0)
			break;
	}
	return wrong;
}

static void add_replacement(struct slate *slate, const struct sample *sample, size_t token,
                            struct bytes text, bool is_junk)
{
	slate_add(slate, text_before(sample, token), text, sample_rest(sample, token + 1),
	          2 * token + is_junk);
}

void inspect_tokens(struct knowledge *knowledge, struct reading *reading, const bool *marks)
{
	const struct sample *sample = &reading->sample;
	struct slate slate = { 0 };
	for (size_t i = 0; i < sample->count && slate.count < MAX_INSPECTED; i++) {
		struct symbol *symbol = &knowledge->vocabulary.symbols[sample->tokens[i].symbol];
		if (symbol->kind == KIND_KEYWORD && !symbol->proven) {
			struct snippet wrong =
				misspell(&knowledge->vocabulary, snippet_view(&symbol->text), 0);
			add_replacement(&slate, sample, i, snippet_view(&wrong), false);
			symbol->proof_attempts++;
		}
		if (marks[i])
			add_replacement(&slate, sample, i, JUNK, true);
	}
	asker_ask(&knowledge->asker, &slate);
	size_t inspected = 0;
	for (size_t i = 0; i < slate.count; i++) {
		inspected = slate.items[i].tag / 2;
		bool is_junk = slate.items[i].tag % 2;
		if (is_junk && is_valid(slate_answer(&slate, i)))
			reading->tokens[inspected].symbol = SYMBOL_FILLER;
		if (!is_junk && !is_valid(slate_answer(&slate, i)))
			reading->essential[inspected] = !knowledge->asker.stopped;
	}
	/* Of a long input, what went uninspected is taken to be like the last token that was. */
	if (slate.count >= MAX_INSPECTED && reading->tokens[inspected].symbol == SYMBOL_FILLER)
		for (size_t i = inspected; i < sample->count; i++)
			reading->tokens[i].symbol = SYMBOL_FILLER;
	slate_finish(&slate);
}

static bool has_trait(const struct vocabulary *vocabulary, struct bytes text, uint32_t signature,
                      uint64_t key)
{
	struct reading reading;
	struct trait traits[MAX_TRAITS];
	reading_init(&reading, vocabulary, text, signature);
	size_t count = traits_list(vocabulary, &reading.sample, traits);
	for (size_t i = 0; i < count; i++)
		if (traits[i].key == key)
			return true;
	return false;
}

/* Ends the candidate being written if it is an improvement, and otherwise takes it back. */
static void end_if_shorter(const struct vocabulary *vocabulary, const struct sample *sample,
                           struct trait trait, struct slate *slate, size_t tag)
{
	struct bytes text = bytes_slice(buffer_view(&slate->text), slate->open, slate->text.size);
	if (text.size < sample->text.size &&
	    has_trait(vocabulary, text, sample->signature, trait.key))
		slate_end(slate, tag);
	else
		slate->text.size = slate->open;
}

/* Runs are spent only on cuts that leave the brackets balanced and the ends fitting. */
static bool is_plausible_cut(const struct knowledge *knowledge, const struct sample *sample,
                             size_t start, size_t end)
{
	int balance = 0;
	for (size_t i = start; i < end; i++)
		balance += bracket_step(&knowledge->vocabulary, sample->tokens[i].symbol);
	return balance == 0 &&
	       corpus_has_pair(&knowledge->corpus, symbol_before((struct cut){ sample, start }),
	                       symbol_after((struct cut){ sample, end }));
}

static bool has_tag(const struct slate *slate, size_t tag)
{
	for (size_t i = 0; i < slate->count; i++)
		if (slate->items[i].tag == tag)
			return true;
	return false;
}

static void propose_cuts(struct knowledge *knowledge, const struct sample *sample,
                         struct trait trait, struct slate *slate)
{
	struct rng *rng = &knowledge->rng;
	for (size_t draw = 0; draw < DRAWS_PER_ROUND && slate->count < CUTS_PER_ROUND; draw++) {
		size_t start = rng_one_in(rng, 4) ? 0 : rng_below(rng, sample->count);
		size_t end = start + 1 + rng_below(rng, sample->count - start);
		size_t tag = start * MAX_TOKENS + end;
		if (!is_plausible_cut(knowledge, sample, start, end) || has_tag(slate, tag))
			continue;
		slate_write(slate, sample_span(sample, 0, start));
		vocabulary_join(&knowledge->vocabulary, slate, sample_rest(sample, end));
		end_if_shorter(&knowledge->vocabulary, sample, trait, slate, tag);
	}
}

static bool is_plain(const struct vocabulary *vocabulary, const struct sample *sample, size_t i)
{
	struct token token = sample->tokens[i];
	return token.symbol < FIRST_WRITABLE_SYMBOL || token.name ||
	       token.end - token.start <= vocabulary->symbols[token.symbol].text.size;
}

/* Spells every name, number and string in the plainest way, but for one token's. */
static void propose_plain(struct knowledge *knowledge, const struct sample *sample,
                          struct trait trait, size_t spared, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	size_t written = 0;
	for (size_t i = 0; i < sample->count; i++) {
		if (i == spared || is_plain(vocabulary, sample, i))
			continue;
		slate_write(slate, bytes_slice(sample->text, written, sample->tokens[i].start));
		slate_write(slate, symbol_text(vocabulary, sample->tokens[i].symbol));
		written = sample->tokens[i].end;
	}
	slate_write(slate, bytes_slice(sample->text, written, sample->text.size));
	end_if_shorter(vocabulary, sample, trait, slate, SIZE_MAX);
}

/* The shortest valid candidate, or the slate's count. */
static size_t best_cut(const struct slate *slate, uint32_t signature)
{
	size_t best = slate->count;
	for (size_t i = 0; i < slate->count; i++) {
		struct answer answer = slate_answer(slate, i);
		if (is_valid(answer) && (!signature || answer.signature == signature) &&
		    (best == slate->count ||
		     slate_text(slate, i).size < slate_text(slate, best).size))
			best = i;
	}
	return best;
}

bool inspect_shorten(struct knowledge *knowledge, const struct reading *reading, struct trait trait,
                     struct buffer *shorter)
{
	const struct sample *sample = &reading->sample;
	struct reading current;
	struct slate slate = { 0 };
	for (size_t round = 0; round < SHORTENING_ROUNDS; round++) {
		slate_clear(&slate);
		propose_plain(knowledge, sample, trait,
		              trait.kind == TRAIT_LITERAL && round == 0 ? trait.token : SIZE_MAX,
		              &slate);
		if (sample->count > SHORT_ENOUGH && trait.kind != TRAIT_DETAIL)
			propose_cuts(knowledge, sample, trait, &slate);
		asker_ask(&knowledge->asker, &slate);
		size_t best =
			best_cut(&slate, trait.kind == TRAIT_RESPONSE ? sample->signature : 0);
		if (best == slate.count)
			break;
		shorter->size = 0;
		buffer_append(shorter, slate_text(&slate, best));
		reading_init(&current, &knowledge->vocabulary, buffer_view(shorter),
		             sample->signature);
		sample = &current.sample;
	}
	slate_finish(&slate);
	return sample != &reading->sample;
}

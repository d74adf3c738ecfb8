#include "search/knowledge/inspect.h"

#include "base/ascii.h"
#include "search/knowledge/knowledge.h"

#define MAX_TRIALS 40
#define SHORT_ENOUGH 4 /* tokens */
#define SHORTENING_ROUNDS 6
#define CUTS_PER_ROUND 8
#define DRAWS_PER_ROUND 24

void reading_init(struct reading *reading, const struct vocabulary *vocabulary, struct bytes text,
                  uint32_t signature)
{
	size_t count = lex(vocabulary, text, reading->tokens);
	reading->sample = (struct sample){ text, reading->tokens, count, signature };
	memset(reading->proofs, NO_PROOF, count);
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
	size_t at = wrong.size - 1U;
	while (at > 0 && !is_letter(wrong.data[at]))
		at--;
	uint8_t *last = &wrong.data[at];
	uint8_t right = *last;
	for (const char *letter = "qzjkwvyghbmu"; *letter; letter++) {
		*last = is_upper(right) ? to_upper((uint8_t)*letter) : (uint8_t)*letter;
		struct meaning meaning = vocabulary_find(vocabulary, snippet_view(&wrong));
		if (*last != right && !meaning.symbol && !meaning.name && n-- == 0)
			break;
	}
	return wrong;
}

/* What a token is replaced by, in the order of asking. */
enum trial {
	BY_MISSPELLING,
	BY_RIVAL,
	BY_OTHER_RIVAL,
	BY_UNKNOWN_NAME,
	BY_JUNK,
	TRIAL_KINDS
};

static void add_replacement(struct slate *slate, const struct sample *sample, size_t token,
                            struct bytes text, enum trial trial)
{
	slate_add(slate, text_before(sample, token), text, sample_rest(sample, token + 1),
	          TRIAL_KINDS * token + trial);
}

/* The lower, the less likely it is to fit anywhere by chance. */
static size_t fitness_of(const struct symbol *keyword)
{
	return keyword->is_essential ? 0 : 1 + (size_t)keyword->entrance_count;
}

/* Two other reserved words show whether the target tells keywords from names at all in some place,
 * as it does not in `a.if`. Each is SYMBOL_EDGE if there are too few. */
static void find_rivals(const struct vocabulary *vocabulary, size_t symbol, size_t rivals[2])
{
	const struct symbol *symbols = vocabulary->symbols;
	rivals[0] = rivals[1] = SYMBOL_EDGE;
	for (size_t other = 0; other < vocabulary->count; other++) {
		if (other == symbol || !symbols[other].is_reserved)
			continue;
		size_t worse = rivals[0] && (!rivals[1] || fitness_of(&symbols[rivals[1]]) >
		                                                   fitness_of(&symbols[rivals[0]]));
		if (!rivals[worse] ||
		    fitness_of(&symbols[other]) < fitness_of(&symbols[rivals[worse]]))
			rivals[worse] = other;
	}
}

static void add_keyword_trials(struct knowledge *knowledge, struct slate *slate,
                               const struct sample *sample, size_t token)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	size_t symbol = sample->tokens[token].symbol;
	struct snippet wrong = misspell(vocabulary, symbol_text(vocabulary, symbol), 0);
	add_replacement(slate, sample, token, snippet_view(&wrong), BY_MISSPELLING);
	size_t rivals[2];
	find_rivals(vocabulary, symbol, rivals);
	if (rivals[1]) {
		add_replacement(slate, sample, token, symbol_text(vocabulary, rivals[0]), BY_RIVAL);
		add_replacement(slate, sample, token, symbol_text(vocabulary, rivals[1]),
		                BY_OTHER_RIVAL);
	}
	vocabulary->symbols[symbol].proof_attempts++;
}

static void read_trial(struct reading *reading, size_t i, enum trial trial, struct answer answer)
{
	bool stayed_valid = is_valid(answer);
	struct token *token = &reading->tokens[i];
	if (trial == BY_JUNK && stayed_valid) {
		token->symbol = SYMBOL_FILLER;
		reading->proofs[i] = NO_PROOF;
	} else if (trial == BY_UNKNOWN_NAME) {
		if (stayed_valid && answer.signature == reading->sample.signature)
			token->name = 0;
		else
			reading->proofs[i] = ESSENTIAL;
	} else if (trial == BY_MISSPELLING && !stayed_valid) {
		reading->proofs[i] = ESSENTIAL;
	} else if ((trial == BY_RIVAL || trial == BY_OTHER_RIVAL) &&
	           reading->proofs[i] == NO_PROOF) {
		if (!stayed_valid)
			reading->proofs[i] = IN_PLACE_OF_A_NAME;
		else if (trial == BY_OTHER_RIVAL)
			token->symbol = SYMBOL_NAME;
	}
}

void inspect_tokens(struct knowledge *knowledge, struct reading *reading, const bool *marks)
{
	const struct sample *sample = &reading->sample;
	struct slate slate = { 0 };
	size_t end = 0;
	for (; end < sample->count && slate.count < MAX_TRIALS; end++) {
		const struct symbol *symbol =
			&knowledge->vocabulary.symbols[sample->tokens[end].symbol];
		if (symbol->kind == KIND_KEYWORD && (marks[end] || !symbol->proven))
			add_keyword_trials(knowledge, &slate, sample, end);
		if (marks[end] && sample->tokens[end].name) {
			struct snippet wrong =
				misspell(&knowledge->vocabulary,
			                 token_text(sample->text, sample->tokens[end]), 0);
			add_replacement(&slate, sample, end, snippet_view(&wrong), BY_UNKNOWN_NAME);
		}
		if (marks[end])
			add_replacement(&slate, sample, end, JUNK, BY_JUNK);
	}
	asker_ask_quietly(&knowledge->asker, &slate);
	for (size_t i = 0; i < slate.count && !knowledge->asker.stopped; i++)
		read_trial(reading, slate.items[i].tag / TRIAL_KINDS,
		           slate.items[i].tag % TRIAL_KINDS, slate_answer(&slate, i));
	/* A word that is not reserved may stand anywhere that a name may, with no meaning of its
	 * own. */
	for (size_t i = 0; i < end; i++)
		if (reading->proofs[i] == IN_PLACE_OF_A_NAME &&
		    !knowledge->vocabulary.symbols[reading->tokens[i].symbol].is_reserved)
			reading->proofs[i] = NO_PROOF;
	/* Of a long input, what went uninspected is taken to be like the last token that was. */
	if (end > 0 && reading->tokens[end - 1].symbol == SYMBOL_FILLER)
		for (size_t i = end; i < sample->count; i++)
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
	struct bytes text = slate_open_text(slate);
	if (text.size < sample->text.size &&
	    has_trait(vocabulary, text, sample->signature, trait.key))
		slate_end(slate, tag);
	else
		slate->text.size = slate->open;
}

/* Runs are spent only on cuts that leave the brackets balanced and, unless the input is to be the
 * example of a token, the ends fitting. */
static bool is_plausible_cut(const struct knowledge *knowledge, const struct sample *sample,
                             size_t start, size_t end, struct trait trait)
{
	return sample_is_balanced(&knowledge->vocabulary, sample, start, end) &&
	       (trait.kind == TRAIT_TOKEN ||
	        corpus_has_pair(&knowledge->corpus, symbol_before((struct cut){ sample, start }),
	                        symbol_after((struct cut){ sample, end })));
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
	size_t effort = trait.kind == TRAIT_TOKEN ? 4 : 1;
	for (size_t draw = 0;
	     draw < effort * DRAWS_PER_ROUND && slate->count < effort * CUTS_PER_ROUND; draw++) {
		size_t start = rng_one_in(rng, 4) ? 0 : rng_below(rng, sample->count);
		size_t end = start + 1 +
		             (rng_one_in(rng, 4) ? 0 : rng_below(rng, sample->count - start));
		size_t tag = start * MAX_TOKENS + end;
		if (!is_plausible_cut(knowledge, sample, start, end, trait) || has_tag(slate, tag))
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
		/* What a call does may depend on every byte of its arguments. */
		if (trait.kind != TRAIT_CALL)
			propose_plain(knowledge, sample, trait,
			              trait.kind == TRAIT_LITERAL && round == 0 ? trait.token
			                                                        : SIZE_MAX,
			              &slate);
		if (sample->count > (trait.kind == TRAIT_TOKEN ? 1 : SHORT_ENOUGH) &&
		    trait.kind != TRAIT_DETAIL)
			propose_cuts(knowledge, sample, trait, &slate);
		asker_ask_quietly(&knowledge->asker, &slate);
		size_t best =
			best_cut(&slate, trait.kind == TRAIT_RESPONSE || trait.kind == TRAIT_CALL
		                                 ? sample->signature
		                                 : 0);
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

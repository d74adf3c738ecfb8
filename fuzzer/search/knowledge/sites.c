#include "search/knowledge/sites.h"

#include "base/alloc.h"

#define MAX_LEADS 8192
#define GOAL_BOOST 6
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define PUNCTUATION "=<>-+*/&|:.!~%^?#@$;,()[]{}\\'\"`"

/* Guesses come in stages: a range of the target's words, or every string of some length. */
struct stage {
	size_t first_word;
	size_t end_word;
	const char *bytes;
	size_t base;
	size_t length;
	bool is_doubled;
	const char *suffix; /* may be NULL */
};

static const struct stage word_stages[] = {
	{ .end_word = 64 },
	{ .bytes = LETTERS, .base = 52, .length = 1 },
	{ .first_word = 64, .end_word = 1200 },
	{ .bytes = LETTERS, .base = 26, .length = 2 },
	{ .first_word = 1200, .end_word = 5000 },
	{ .bytes = &LETTERS[26], .base = 26, .length = 2 },
	{ .first_word = 5000, .end_word = 30000 },
	{ .bytes = LETTERS, .base = 26, .length = 3 },
	{ .first_word = 30000, .end_word = SIZE_MAX },
	{ .bytes = LETTERS, .base = 26, .length = 4 },
	{ 0 },
};

/* Those with a suffix stand for a whole class of tokens with a sigil, such as $a or #111. */
static const struct stage operator_stages[] = {
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .is_doubled = true },
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "a" },
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "1" },

	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "11" },
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "111" },
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "1111" },
	{ .bytes = PUNCTUATION, .base = 28, .length = 1, .suffix = "111111" },
	{ .bytes = PUNCTUATION, .base = 31, .length = 2 },
	{ .bytes = PUNCTUATION, .base = 19, .length = 3 },
	{ 0 },
};

void sites_finish(struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++) {
		buffer_finish(&sites->items[i].glue);
		buffer_finish(&sites->items[i].before);
		buffer_finish(&sites->items[i].after);
	}
	hash_map_finish(&sites->keys);
	bytes_list_finish(&sites->leads);
	hash_map_finish(&sites->lead_set);
}

void sites_add(struct sites *sites, enum site_kind kind, const struct site_plan *plan)
{
	static const float half_lives[SITE_KINDS] = { [SITE_WORDS] = 8,
		                                      [SITE_OPERATORS] = 16,
		                                      [SITE_IN_SAMPLE] = 4,
		                                      [SITE_IN_COMPLAINT] = 8,
		                                      [SITE_OF_MEMBER] = 16 };
	if (sites->kind_counts[kind] == MAX_SITES_OF_A_KIND ||
	    plan->before.size + plan->after.size > MAX_SITE_BYTES ||
	    !hash_map_add(&sites->keys, plan->key + kind))
		return;
	float discount = half_lives[kind] / (half_lives[kind] + (float)sites->kind_counts[kind]++);
	struct site *site = &sites->items[sites->count++];
	*site = (struct site){ .kind = kind,
		               .goal = plan->goal,
		               .promise = plan->promise * (plan->is_stuck ? 1 : discount) };
	buffer_append(&site->before, plan->before);
	buffer_append(&site->after, plan->after);
}

void sites_add_lead(struct sites *sites, struct bytes guess)
{
	if (guess.size > 0 && guess.size <= SNIPPET_MAX && sites->leads.count < MAX_LEADS &&
	    hash_map_add(&sites->lead_set, bytes_hash(guess, 0)))
		bytes_list_add(&sites->leads, guess);
}

static size_t stage_size(const struct stage *stage, const struct bytes_list *words)
{
	if (!stage->bytes)
		return size_min(stage->end_word, words->count) -
		       size_min(stage->first_word, words->count);
	size_t size = 1;
	for (size_t i = 0; i < stage->length; i++)
		size *= stage->base;
	return size;
}

/* The stage of the site's next guess and its rank there, or NULL. */
static const struct stage *find_stage(const struct site *site, const struct bytes_list *words,
                                      size_t *rank)
{
	*rank = site->tried;
	const struct stage *stage = site->kind == SITE_OPERATORS ? operator_stages : word_stages;
	for (; stage->bytes || stage->end_word; stage++) {
		if (*rank < stage_size(stage, words))
			return stage;
		*rank -= stage_size(stage, words);
	}
	return NULL;
}

struct site *sites_pick(struct sites *sites, const struct vocabulary *vocabulary,
                        const struct bytes_list *words)
{
	struct site *best = NULL;
	float best_yield = 0;
	for (size_t i = 0; i < sites->count; i++) {
		struct site *site = &sites->items[i];
		bool has_leads = site->leads_tried < sites->leads.count;
		/* The chance that a guess is right falls about as its rank rises. */
		size_t spent = has_leads ? site->leads_tried + site->tried / 4 : site->tried;
		float yield = site->promise * (float)(site->glue.size ? SITE_GROUP_SIZE : 1) /
		              (float)(spent + 100);
		if (site->goal && !vocabulary->symbols[site->goal].seen)
			yield *= GOAL_BOOST;
		size_t rank;
		if (yield > best_yield && (has_leads || find_stage(site, words, &rank))) {
			best = site;
			best_yield = yield;
		}
	}
	return best;
}

struct site *sites_best(struct sites *sites)
{
	struct site *best = NULL;
	for (struct site *site = sites->items; site < sites->items + sites->count; site++)
		if (site->kind != SITE_OPERATORS && !site->is_slow &&
		    site->promise > (best ? best->promise : 0))
			best = site;
	return best;
}

bool sites_next_guess(const struct sites *sites, struct site *site, const struct bytes_list *words,
                      struct snippet *guess)
{
	if (site->leads_tried < sites->leads.count) {
		*guess = snippet_of(sites->leads.items[site->leads_tried++]);
		return true;
	}
	size_t rank;
	const struct stage *stage = find_stage(site, words, &rank);
	if (!stage)
		return false;
	site->tried++;
	site->is_enumerating = stage->length > 1;
	*guess = stage->bytes ? (struct snippet){ 0 }
	                      : snippet_of(words->items[stage->first_word + rank]);
	for (size_t i = 0; stage->bytes && i < stage->length; i++, rank /= stage->base)
		snippet_append_byte(guess, (uint8_t)stage->bytes[rank % stage->base]);
	if (stage->is_doubled)
		snippet_append_byte(guess, guess->data[0]);
	if (stage->suffix)
		snippet_append(guess, bytes_of_string(stage->suffix));
	return true;
}

/* substitute.c: the quick way to pass a comparison. Where one operand stands in the input as it is,
 * write the other there. It needs no taint, so every new seed gets it at once. */
#include "base/alloc.h"
#include "base/word.h"
#include "search/solver/spell.h"
#include "search/stage.h"

#define SEEDS_PER_TURN 4
#define MAX_CANDIDATES 256 /* for each turn */
#define MAX_PLACES 4       /* for each comparison */
#define MAX_KEYS 200000
/* To pass one site with one value. A longer value is rarer, and worth more. */
#define MAX_ATTEMPTS_WITH_BYTE 4
#define MAX_ATTEMPTS 24

struct substituting {
	struct tracing *tracing; /* these two are of the turn under way */
	struct stage_results *results;
	size_t seeds_done;
	struct batch seeds;
	struct hash_map attempts;
	struct batch candidates; /* tagged with their places in `written` */
	struct written {
		uint64_t key; /* of the attempts */
		size_t place; /* in the trace */
		uint32_t site;
		size_t at;
		size_t size;
		bool is_token; /* if it passes */
	} written[MAX_CANDIDATES];
	struct speller speller;
};

/* An operand and its rival, as they would stand in the input. */
struct forms {
	struct snippet own;
	struct snippet wanted;
};

static size_t bytes_needed(uint64_t value, size_t width)
{
	size_t size = 1;
	while (size < width && value >> 8 * size)
		size *= 2;
	return size;
}

static struct forms forms_of(const struct comparison *comparison, size_t side, bool is_big_endian)
{
	if (comparison->kind == COMPARISON_STRINGS)
		return (struct forms){ snippet_of(operand_text_view(&comparison->texts[side])),
			               snippet_of(operand_text_view(&comparison->texts[!side])) };
	struct field_format format = { (uint8_t)bytes_needed(comparison->operands[0] |
		                                                     comparison->operands[1],
		                                             comparison->width),
		                       is_big_endian };
	struct forms forms = { { format.width, { 0 } }, { format.width, { 0 } } };
	field_write(forms.own.data, format, comparison->operands[side]);
	field_write(forms.wanted.data, format, comparison->operands[!side]);
	return forms;
}

static void cut_after_word(struct snippet *text)
{
	size_t size = 0;
	while (size < text->size && (is_word_byte(text->data[size]) || text->data[size] == '-'))
		size++;
	text->size = (uint8_t)size;
}

/* A target may compare a name with something of its own added, or with the rest of the input. */
static struct forms first_words(struct forms forms)
{
	cut_after_word(&forms.own);
	cut_after_word(&forms.wanted);
	return forms;
}

/* The last places, since a run mostly ends on what it read last. A target sees 0 past the end. */
static size_t find_places(struct bytes text, struct bytes own, size_t places[MAX_PLACES])
{
	size_t count = 0;
	if (own.size == 0 || (own.size == 1 && own.data[0] == 0))
		places[count++] = text.size;
	for (size_t end = text.size; own.size > 0 && end >= own.size && count < MAX_PLACES; end--)
		if (text.data[end - 1] == own.data[own.size - 1] &&
		    bytes_equal(bytes_slice(text, end - own.size, end), own))
			places[count++] = end - own.size;
	return count;
}

static void write_candidates(struct substituting *state, struct bytes text,
                             const struct trace *trace, size_t place, const struct forms *forms)
{
	const struct comparison *comparison = &trace->comparisons[place];
	struct bytes wanted = snippet_view(&forms->wanted);
	size_t places[MAX_PLACES];
	size_t count = wanted.size ? find_places(text, snippet_view(&forms->own), places) : 0;
	/* At the end, only a byte of text is worth a guess. */
	if (count == 0 ||
	    (count == 1 && places[0] == text.size && comparison->kind != COMPARISON_STRINGS &&
	     (!comparison->is_constant || wanted.data[0] < ' ')))
		return;
	uint64_t key = bytes_hash(wanted, hash_of_four(comparison->site, trace->end, 0, 0));
	uint64_t *attempts = hash_map_at(&state->attempts, key);
	if (*attempts >= (wanted.size > 1 ? MAX_ATTEMPTS : MAX_ATTEMPTS_WITH_BYTE))
		return;
	++*attempts;
	for (size_t i = 0; i < count && state->candidates.count < MAX_CANDIDATES; i++) {
		state->written[state->candidates.count] = (struct written){
			key,
			place,
			comparison->site,
			places[i],
			wanted.size,
			(comparison->is_constant && !comparison_is_order(comparison)) ||
				comparison->kind == COMPARISON_STRINGS
		};
		batch_add(&state->candidates, bytes_slice(text, 0, places[i]), wanted,
		          bytes_from(text, size_min(places[i] + forms->own.size, text.size)),
		          state->candidates.count);
	}
}

static bool has_failed(const struct comparison *comparison)
{
	if (comparison->kind == COMPARISON_STRINGS)
		return !comparison->outcome;
	return comparison->kind != COMPARISON_MASK &&
	       comparison->operands[0] != comparison->operands[1] &&
	       (comparison->kind == COMPARISON_EQUALITY || comparison->is_constant);
}

static void on_seed(void *context, const struct batch *batch, size_t index,
                    const struct trace *trace)
{
	struct substituting *state = context;
	size_t end = trace->end == TRACE_ACCEPTED ? trace->count : trace->before_complaint;
	for (size_t place = end; place-- > 0 && state->candidates.count < MAX_CANDIDATES;) {
		const struct comparison *comparison = &trace->comparisons[place];
		for (size_t side = 0; side <= !comparison->is_constant && has_failed(comparison);
		     side++) {
			struct forms little = forms_of(comparison, side, false);
			write_candidates(state, batch_text(batch, index), trace, place, &little);
			struct forms other = comparison->kind == COMPARISON_STRINGS
			                             ? first_words(little)
			                             : forms_of(comparison, side, true);
			if (!bytes_equal(snippet_view(&other.own), snippet_view(&little.own)) &&
			    other.own.size)
				write_candidates(state, batch_text(batch, index), trace, place,
				                 &other);
		}
	}
}

/* A string of another length moves the comparison to another place in the trace. */
static bool has_passed(const struct trace *trace, const struct written *written, struct bytes text)
{
	struct bytes wanted = bytes_slice(text, written->at, written->at + written->size);
	for (size_t i = 0; i < trace->count; i++) {
		const struct comparison *comparison = &trace->comparisons[i];
		if (comparison->site == written->site && !has_failed(comparison) &&
		    (comparison->kind == COMPARISON_STRINGS
		             ? bytes_contain(operand_text_view(comparison->texts), wanted)
		             : i == written->place))
			return true;
	}
	return false;
}

static void on_candidate(void *context, const struct batch *batch, size_t index,
                         const struct trace *trace)
{
	struct substituting *state = context;
	const struct written *written = &state->written[batch->items[index].tag];
	struct bytes text = batch_text(batch, index);
	if (!has_passed(trace, written, text))
		return;
	uint64_t *attempts = hash_map_at(&state->attempts, written->key);
	bool is_first_pass = *attempts <= MAX_ATTEMPTS;
	*attempts = MAX_ATTEMPTS + 1;
	if (written->size == 1) {
		speller_add(&state->speller, text, written->at, trace, written->place);
	} else if (written->is_token) {
		ADD_RESULT(state->results, RESULT_MATCH,
		           bytes_slice(text, written->at, written->at + written->size),
		           bytes_slice(text, 0, written->at), .is_strong = is_binary(text));
		/* A loop over a table shows no new feature for each of its entries. */
		if (is_first_pass)
			tracing_set_aside(state->tracing, text, trace,
			                  (struct novelty){ .rank = NOVELTY_QUIET_EDGE });
	}
}

static bool substitute_run(void *opaque, const struct stage_context *context,
                           struct stage_results *results)
{
	struct substituting *state = opaque;
	struct batch *batch = &state->seeds;
	batch_clear(batch);
	struct tracing *tracing = context->tracing;
	const struct seed_list *seeds = &context->corpus->all;
	for (; state->seeds_done < seeds->count && batch->count < SEEDS_PER_TURN;
	     state->seeds_done++)
		if (seeds->items[state->seeds_done]->rank <= SEED_MIDDLE)
			batch_add_text(batch, buffer_view(&seeds->items[state->seeds_done]->text),
			               0);
	if (batch->count == 0)
		return false;
	if (state->attempts.count >= MAX_KEYS)
		hash_map_finish(&state->attempts);
	state->tracing = tracing;
	state->results = results;
	batch_clear(&state->candidates);
	tracing_run(tracing, batch, NULL, (struct trace_listener){ on_seed, state });
	tracing_run(tracing, &state->candidates, &NO_BYTES,
	            (struct trace_listener){ on_candidate, state });
	speller_run(&state->speller, tracing, results);
	return true;
}

static void substitute_finish(void *opaque)
{
	struct substituting *state = opaque;
	hash_map_finish(&state->attempts);
	batch_finish(&state->seeds);
	batch_finish(&state->candidates);
	speller_finish(&state->speller);
}

const struct stage substitute_stage = {
	.name = "substitute",
	.shares = { 0, 100 },
	.state_size = sizeof(struct substituting),
	.run = substitute_run,
	.finish = substitute_finish,
};

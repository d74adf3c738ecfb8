#include "library/bfuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash_map.h"
#include "search/search.h"

enum {
	DEFAULT_MAX_SIZE = 1000,
	MAX_REMEMBERED = 1000 * 1000,
};

struct bfuzz {
	bfuzz_validate *validate;
	void *context;
	struct bytes_list copies; /* of the prefix and the alphabet */
	struct search_options options;
	struct search *search;
	enum search_state state;
	struct hash_map seen[2]; /* the newer inputs, and the million before them */
	struct bytes_list found;
	size_t given; /* how many of those the caller has had */
};

static void note_valid(struct bfuzz *generator, struct bytes input)
{
	struct hash_map *seen = generator->seen;
	uint64_t hash = bytes_hash(input, 0);
	if (hash_map_find(&seen[1], hash) || !hash_map_add(&seen[0], hash))
		return;
	bytes_list_add(&generator->found, input);
	if (seen[0].count >= MAX_REMEMBERED) {
		hash_map_finish(&seen[1]);
		seen[1] = seen[0];
		seen[0] = (struct hash_map){ 0 };
	}
}

static bool validate_batch(void *context, const struct bytes *inputs, size_t count,
                           struct verdict *verdicts)
{
	struct bfuzz *generator = context;
	for (size_t i = 0; i < count; i++) {
		const uint8_t *data = inputs[i].data ? inputs[i].data : (const uint8_t *)"";
		size_t index = VERDICT_NO_INDEX;
		verdicts[i] = (struct verdict){ .index = VERDICT_NO_INDEX };
		switch (generator->validate(generator->context, data, inputs[i].size, &index)) {
		case BFUZZ_COMPLETE:
			verdicts[i].kind = VERDICT_COMPLETE;
			note_valid(generator, inputs[i]);
			break;
		case BFUZZ_INCOMPLETE:
			verdicts[i].kind = VERDICT_INCOMPLETE;
			break;
		case BFUZZ_INCORRECT:
			verdicts[i].kind = VERDICT_INCORRECT;
			if (index != VERDICT_NO_INDEX)
				verdicts[i].index = size_min(index, inputs[i].size);
			break;
		case BFUZZ_CRASH:
			verdicts[i].kind = VERDICT_CRASH;
			break;
		default:
			return false;
		}
	}
	return true;
}

static void ignore_kept(void *context, struct bytes input, const char *reason)
{
	(void)context, (void)input, (void)reason;
}

static void ignore_token(void *context, struct bytes token)
{
	(void)context, (void)token;
}

static struct bytes keep_copy(struct bfuzz *generator, const void *data, size_t size)
{
	bytes_list_add(&generator->copies, (struct bytes){ data, size });
	return generator->copies.items[generator->copies.count - 1];
}

static bool check_options(const struct bfuzz_options *options, struct error *err)
{
	if (!options || options->struct_size != sizeof *options)
		return fail(err,
		            "the options must start from BFUZZ_OPTIONS_INIT, of a bfuzz.h no newer "
		            "than the library");
	if (!options->validate)
		return fail(err, "the options have no validate function");
	if ((options->prefix_size && !options->prefix) ||
	    (options->alphabet_size && !options->alphabet))
		return fail(err, "the prefix or the alphabet has a size but no bytes");
	if (options->strategy != BFUZZ_STRATEGY_AUTO && options->strategy != BFUZZ_STRATEGY_PAPER)
		return fail(err, "there is no strategy %d", (int)options->strategy);
	return true;
}

static bool start_search(struct bfuzz *generator, const struct bfuzz_options *options,
                         struct error *err)
{
	generator->validate = options->validate;
	generator->context = options->context;
	generator->options = (struct search_options){
		.strategy =
			options->strategy == BFUZZ_STRATEGY_PAPER ? STRATEGY_PAPER : STRATEGY_AUTO,
		.seed = options->seed,
		.alphabet = keep_copy(generator, options->alphabet, options->alphabet_size),
		.prefix = keep_copy(generator, options->prefix, options->prefix_size),
		.max_len = options->max_size ? options->max_size : DEFAULT_MAX_SIZE,
		.overapprox = options->overapprox ? options->overapprox : 1,
	};
	for (const char *const *token = options->tokens; token && *token; token++)
		if (**token)
			bytes_list_add(&generator->options.tokens, bytes_of_string(*token));
	struct validator validator = { validate_batch, .context = generator };
	struct search_listener listener = { ignore_kept, ignore_token, NULL, NULL };
	generator->search = search_create(&generator->options, validator, listener, err);
	return generator->search != NULL;
}

struct bfuzz *bfuzz_create(const struct bfuzz_options *options, char *message, size_t message_size)
{
	struct bfuzz *generator = alloc_zeroed(1, sizeof *generator);
	struct error err;
	if (check_options(options, &err) && start_search(generator, options, &err))
		return generator;
	if (message)
		snprintf(message, message_size, "%s", err.message);
	bfuzz_destroy(generator);
	return NULL;
}

void bfuzz_destroy(struct bfuzz *generator)
{
	if (!generator)
		return;
	search_destroy(generator->search);
	bytes_list_finish(&generator->options.tokens);
	bytes_list_finish(&generator->copies);
	bytes_list_finish(&generator->found);
	hash_map_finish(&generator->seen[0]);
	hash_map_finish(&generator->seen[1]);
	free(generator);
}

enum bfuzz_result bfuzz_generate(struct bfuzz *generator, const uint8_t **input, size_t *size)
{
	if (generator->given == generator->found.count) {
		bytes_list_finish(&generator->found);
		generator->given = 0;
	}
	while (generator->found.count == 0 && generator->state == SEARCH_GOING)
		generator->state = search_step(generator->search);
	if (generator->found.count == 0)
		return generator->state == SEARCH_STOPPED ? BFUZZ_STOPPED : BFUZZ_EXHAUSTED;
	*input = generator->found.items[generator->given].data;
	*size = generator->found.items[generator->given++].size;
	return BFUZZ_FOUND;
}

const char *bfuzz_version(void)
{
	return BFUZZ_VERSION;
}

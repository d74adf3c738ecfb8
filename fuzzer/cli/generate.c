/* generate.c: `bfuzz generate`. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "campaign/store/folder.h"
#include "campaign/store/valid_line.h"
#include "cli/command.h"
#include "grammar/cfg/read.h"
#include "grammar/cfg/sampler.h"

#define DEFAULT_COUNT 10
#define FLUSH_BYTES (64 * 1024)

struct generation {
	const struct settings *settings;
	struct sampler *sampler;
	struct rng rng;
	uint64_t count;
};

static bool check_not_interrupted(const struct generation *generation, struct error *err)
{
	return !*generation->settings->campaign.limits.interrupted || fail(err, "interrupted");
}

static bool print_inputs(struct generation *generation, struct error *err)
{
	/* With no clock in the lines, a seed always gives the same output. */
	struct valid_stamp stamp = valid_stamp_at(0, 0);
	struct buffer text = { 0 };
	bool ok = true;
	for (uint64_t left = generation->count; ok && left-- > 0;) {
		struct bytes input = sampler_next(generation->sampler, &generation->rng);
		if (generation->settings->raw) {
			buffer_append(&text, input);
			buffer_append_byte(&text, '\n');
		} else {
			valid_line_append(&text, &stamp, input);
		}
		if (text.size >= FLUSH_BYTES || left == 0) {
			ok = command_print(buffer_view(&text), err) &&
			     check_not_interrupted(generation, err);
			text.size = 0;
		}
	}
	buffer_finish(&text);
	/* A reader such as head has had enough. */
	return ok || (ferror(stdout) && errno == EPIPE);
}

/* Numbers that are taken are passed over, so nothing is replaced. */
static bool save_inputs(struct generation *generation, const char *folder, struct error *err)
{
	if (!folder_make(folder, err))
		return false;
	for (uint64_t number = 0, saved = 0; saved < generation->count; number++) {
		char name[32];
		snprintf(name, sizeof name, "%06" PRIu64, number);
		if (path_exists(path_join(folder, name).text))
			continue;
		if (!check_not_interrupted(generation, err) ||
		    !folder_put(folder, name, sampler_next(generation->sampler, &generation->rng),
		                err))
			return false;
		saved++;
	}
	command_say("wrote %s inputs to %s", text_of_count(generation->count).text, folder);
	return true;
}

static enum exit_status generate(const struct settings *settings, struct error *err)
{
	struct grammar grammar = { 0 };
	struct generation generation = { settings, .rng = { settings->campaign.search.seed },
		                         .count = settings->count ? settings->count
		                                                  : DEFAULT_COUNT };
	size_t max_len = settings->campaign.max_len_given ? settings->campaign.search.max_len
	                                                  : SAMPLER_DEFAULT_MAX_BYTES;
	const char *path = settings->operands[0];
	if (path_is_folder(path))
		error_set(err, 0,
		          "%s is a folder; name the file, as in OUTPUT/default/grammar.json", path);
	else if (grammar_load(&grammar, path, err))
		generation.sampler = sampler_create(&grammar, max_len, err);
	if (generation.sampler && !settings->seed_given)
		command_say("seed %" PRIu64, settings->campaign.search.seed);
	bool ok = generation.sampler &&
	          (settings->result_path ? save_inputs(&generation, settings->result_path, err)
	                                 : print_inputs(&generation, err));
	sampler_destroy(generation.sampler);
	grammar_finish(&grammar);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command generate_command = {
	.name = "generate",
	.usage = "[options] GRAMMAR",
	.summary = "Make inputs from a grammar, without the target",
	.description = "Samples a grammar.json, in the format of AFL++'s Grammar-Mutator and of at "
		       "most 16M "
		       "and 20000 rules, choosing uniformly among alternatives. Prints lines like "
		       "those of "
		       "valid.jsonl. The same seed gives the same inputs, and they may repeat.",
	.option_groups = OPTIONS_GENERATE | OPTIONS_GENERATED | OPTIONS_SEED,
	.operand = "grammar",
	.run = generate,
};

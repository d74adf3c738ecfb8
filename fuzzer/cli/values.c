#include "cli/values.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "cli/command.h"

enum {
	MIN_TIMEOUT_MS = 5,
	MAX_TIMEOUT_MS = 3600 * 1000,
	MIN_MEMORY_BYTES = 5 << 20,
	MAX_OVERAPPROX = 4,
	MAX_NAME_BYTES = 50,
	MAX_SAMPLE_BYTES_IN_ALL = 64 << 20,
};

/* Gives what follows the digits, or NULL if there are none or too many. */
static const char *take_number(const char *text, uint64_t *number)
{
	char *end;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return is_digit((uint8_t)text[0]) && errno == 0 ? end : NULL;
}

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number,
                        struct error *err)
{
	const char *rest = take_number(text, number);
	if (rest && !*rest && *number >= least && *number <= most)
		return true;
	if (most == UINT64_MAX)
		return fail(err, "expected a whole number, at least %" PRIu64, least);
	return fail(err, "expected a whole number from %" PRIu64 " to %" PRIu64, least, most);
}

bool value_flag(const char *text, void *field, struct error *err)
{
	(void)text, (void)err;
	*(bool *)field = true;
	return true;
}

bool value_list(const char *text, void *field, struct error *err)
{
	bytes_list_add(field, bytes_of_string(text));
	return *text || fail(err, "it cannot be empty");
}

bool value_string(const char *text, void *field, struct error *err)
{
	*(const char **)field = text;
	return *text || fail(err, "it cannot be empty");
}

bool value_bytes(const char *text, void *field, struct error *err)
{
	(void)err;
	*(struct bytes *)field = bytes_of_string(text);
	return true;
}

bool value_count(const char *text, void *field, struct error *err)
{
	return read_number(text, 1, UINT64_MAX, field, err);
}

bool value_size(const char *text, void *field, struct error *err)
{
	static const char units[] = "kmgt";
	uint64_t number;
	const char *rest = take_number(text, &number);
	const char *unit = rest ? strchr(units, *rest ? to_lower((uint8_t)*rest) : 'm') : NULL;
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
	if (!unit || (*rest && rest[1]) || number == 0 || number > (uint64_t)INT64_MAX >> shift)
		return fail(err, "expected megabytes, or a size such as 512k, 200M or 2G");
	*(uint64_t *)field = number << shift;
	return true;
}

bool value_limit(const char *text, void *field, struct error *err)
{
	*(uint64_t *)field = EXECUTOR_UNLIMITED;
	/* afl-fuzz takes 0 for none too. */
	return strcmp(text, "none") == 0 || strcmp(text, "0") == 0 ||
	       value_size(text, field, err) || fail(err, "%s, or none", err->message);
}

bool value_memory_limit(const char *text, void *field, struct error *err)
{
	return value_limit(text, field, err) && (*(uint64_t *)field >= MIN_MEMORY_BYTES ||
	                                         fail(err, "no program starts in under 5M"));
}

bool value_seconds(const char *text, void *field, struct error *err)
{
	return read_number(text, 1, INT32_MAX, field, err) ||
	       fail(err, "expected a whole number of seconds, at least 1");
}

bool value_jobs(const char *text, void *field, struct error *err)
{
	uint64_t jobs;
	bool ok = read_number(text, 1, CAMPAIGN_MAX_JOBS, &jobs, err);
	*(size_t *)field = jobs;
	return ok;
}

bool value_overapprox(const char *text, void *field, struct error *err)
{
	uint64_t symbols;
	bool ok = read_number(text, 1, MAX_OVERAPPROX, &symbols, err);
	*(unsigned *)field = (unsigned)symbols;
	return ok;
}

bool value_name(const char *text, void *field, struct error *err)
{
	size_t size = 0;
	while (is_word_byte((uint8_t)text[size]) || text[size] == '-')
		size++;
	*(const char **)field = text;
	return (size > 0 && size <= MAX_NAME_BYTES && !text[size]) ||
	       fail(err, "expected 1 to %d letters, digits, _ or -", MAX_NAME_BYTES);
}

bool value_extension(const char *text, void *field, struct error *err)
{
	text += *text == '.';
	*(const char **)field = text;
	return (*text && !strchr(text, '/')) || fail(err, "expected an extension such as json");
}

bool value_guard(const char *text, void *field, struct error *err)
{
	static const char *const names[] = {
		[GUARD_USE_SOME] = "some", [GUARD_USE_ALL] = "all", [GUARD_USE_NONE] = "none"
	};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(text, names[i]) == 0) {
			*(enum guard_use *)field = (enum guard_use)i;
			return true;
		}
	}
	return fail(err, "expected some, all or none");
}

bool value_waiting(const char *text, void *field, struct error *err)
{
	static const char *const names[] = {
		[WAITING_UNDECIDED] = "auto", [WAITING_ACCEPTS] = "accept", [WAITING_HANGS] = "hang"
	};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(text, names[i]) == 0) {
			*(enum waiting *)field = (enum waiting)i;
			return true;
		}
	}
	return fail(err, "expected auto, accept or hang");
}

bool value_status(const char *text, void *field, struct error *err)
{
	uint64_t status;
	if (!value_count(text, &status, err) || status > UINT8_MAX)
		return fail(err, "expected an exit status from 1 to 255");
	*(uint8_t *)field = (uint8_t)status;
	return true;
}

bool value_executor(const char *text, void *field, struct error *err)
{
	for (enum executor_kind kind = EXECUTOR_AUTO; kind <= EXECUTOR_SPAWN; kind++) {
		if (strcmp(text, executor_kind_name(kind)) == 0) {
			*(enum executor_kind *)field = kind;
			return true;
		}
	}
	return fail(err, "expected auto, persistent, fork or spawn");
}

bool value_alphabet(const char *text, void *field, struct error *err)
{
	static const char chosen[] = "chars:";
	bool is_chosen = strncmp(text, chosen, sizeof chosen - 1) == 0 && text[sizeof chosen - 1];
	bool is_printable = strcmp(text, "printable") == 0;
	if (!is_chosen && !is_printable && strcmp(text, "bytes") != 0)
		return fail(err, "expected printable, bytes, or chars: and the characters to use");

	struct buffer *alphabet = &((struct settings *)field)->alphabet;
	alphabet->size = 0;
	for (int code = 0; code <= UINT8_MAX; code++) {
		uint8_t byte = (uint8_t)code;
		if (is_chosen ? byte && strchr(text + sizeof chosen - 1, byte)
		              : !is_printable || is_graphic(byte) || is_space(byte))
			buffer_append_byte(alphabet, byte);
	}
	((struct settings *)field)->campaign.search.alphabet = buffer_view(alphabet);
	return true;
}

bool value_samples(const char *text, void *field, struct error *err)
{
	struct campaign_options *campaign = &((struct settings *)field)->campaign;
	/* To afl-fuzz, "-i -" means to resume, which needs no asking here. */
	if (strcmp(text, "-") == 0)
		return true;
	size_t before = campaign->samples.count;
	if (!folder_read_all(text, RUN_MAX_INPUT_BYTES, MAX_SAMPLE_BYTES_IN_ALL, &campaign->samples,
	                     &campaign->sample_paths, err))
		return false;
	if (campaign->samples.count == before)
		command_say("warning: %s holds no sample; names that start with a dot are left out",
		            text);
	return true;
}

bool value_timeout(const char *text, void *field, struct error *err)
{
	struct oracle_options *oracle = &((struct settings *)field)->campaign.oracle;
	uint64_t ms;
	const char *rest = take_number(text, &ms);
	if (!rest || (*rest && strcmp(rest, "+") != 0) || ms < MIN_TIMEOUT_MS ||
	    ms > MAX_TIMEOUT_MS)
		return fail(err,
		            "expected milliseconds from %d to %d, with or without a + after them",
		            MIN_TIMEOUT_MS, MAX_TIMEOUT_MS);
	oracle->executor.timeout_ms = (uint32_t)ms;
	oracle->scale_timeout = *rest == '+';
	return true;
}

bool value_seed(const char *text, void *field, struct error *err)
{
	struct settings *settings = field;
	settings->seed_given = true;
	return read_number(text, 0, UINT64_MAX, &settings->campaign.search.seed, err);
}

bool value_max_len(const char *text, void *field, struct error *err)
{
	struct settings *settings = field;
	uint64_t size;
	bool ok = read_number(text, 1, RUN_MAX_INPUT_BYTES, &size, err);
	settings->campaign.search.max_len = size;
	settings->campaign.max_len_given = true;
	return ok;
}

bool value_strategy(const char *text, void *field, struct error *err)
{
	static const char *const names[] = {
		[STRATEGY_AUTO] = "auto",
		[STRATEGY_PAPER] = "paper",
		[STRATEGY_RANDOM] = "random",
	};
	struct campaign_options *campaign = &((struct settings *)field)->campaign;
	for (enum strategy strategy = 0; strategy < COUNT_OF(names); strategy++) {
		if (strcmp(text, names[strategy]) == 0) {
			campaign->search.strategy = strategy;
			campaign->strategy_name = names[strategy];
			return true;
		}
	}
	return fail(err, "expected auto, paper or random");
}

static void warn(const char *message)
{
	command_say("warning: %s", message);
}

bool value_dictionary(const char *text, void *field, struct error *err)
{
	struct settings *settings = field;
	settings->tokens.warn = warn;
	bool ok = dictionary_load(&settings->tokens, text, err);
	if (ok && settings->tokens.tokens.count == 0)
		command_say("warning: %s gives no token", text);
	settings->campaign.search.tokens = settings->tokens.tokens;
	return ok;
}

#include "toy.h"

#include <criterion/criterion.h>

#include "adapters/rules/text.h"
#include "base/ascii.h"
#include "base/rng.h"

struct cursor {
	struct bytes input;
	size_t at;
	const char *reason;
	size_t previous;
};

static bool take(struct cursor *cursor, char byte)
{
	bool found =
		cursor->at < cursor->input.size && cursor->input.data[cursor->at] == (uint8_t)byte;
	if (found && !is_space((uint8_t)byte) && !is_letter((uint8_t)byte))
		cursor->previous = cursor->at;
	cursor->at += found;
	return found;
}

static bool refuse(struct cursor *cursor, const char *reason)
{
	cursor->reason = reason;
	return false;
}

static bool skip_past(struct cursor *cursor, const char *end, const char *reason)
{
	struct bytes rest = bytes_slice(cursor->input, cursor->at, cursor->input.size);
	size_t found = text_find(rest, bytes_of_string(end));
	cursor->at += found == TEXT_NOT_FOUND ? rest.size : found + strlen(end);
	return found != TEXT_NOT_FOUND || refuse(cursor, reason);
}

static bool skip_space(struct cursor *cursor)
{
	for (;;) {
		if (take(cursor, ' ') || take(cursor, '\n') || take(cursor, '\t'))
			continue;
		if (!take(cursor, '#'))
			return true;
		if (!take(cursor, '|'))
			return refuse(cursor, "expected '|'");
		if (!skip_past(cursor, "|#", "comment never ends"))
			return false;
	}
}

static bool parse_value(struct cursor *cursor)
{
	if (!skip_space(cursor))
		return false;
	size_t start = cursor->at;
	while (cursor->at < cursor->input.size && is_digit(cursor->input.data[cursor->at]))
		cursor->at++;
	if (cursor->at > start) {
		cursor->previous = start;
		return skip_space(cursor);
	}
	if (take(cursor, '"'))
		return skip_past(cursor, "\"", "string never ends") && skip_space(cursor);
	if (!take(cursor, '['))
		return refuse(cursor, "no value here");
	if (!skip_space(cursor))
		return false;
	if (take(cursor, ']'))
		return skip_space(cursor);
	do {
		if (!parse_value(cursor))
			return false;
	} while (take(cursor, ','));
	return take(cursor, ']') ? skip_space(cursor) : refuse(cursor, "expected ',' or ']'");
}

static bool parse_keyword(struct cursor *cursor, const char *keyword)
{
	if (!skip_space(cursor))
		return false;
	size_t start = cursor->at;
	for (; *keyword; keyword++)
		if (!take(cursor, *keyword))
			return refuse(cursor, "wrong start");
	if (cursor->at > start)
		cursor->previous = start;
	return true;
}

struct toy_result toy_parse(const struct toy *toy, struct bytes input)
{
	struct cursor cursor = { .input = input };
	if (parse_keyword(&cursor, toy->keyword ? toy->keyword : "") && parse_value(&cursor) &&
	    cursor.at < input.size)
		cursor.reason = "text after the value";
	struct toy_result result = { VERDICT_COMPLETE, cursor.reason, input, cursor.at, 1, 1,
		                     cursor.previous };
	if (cursor.reason)
		result.kind = cursor.at == input.size ? VERDICT_INCOMPLETE : VERDICT_INCORRECT;
	for (size_t i = 0; i < cursor.at; i++) {
		result.line += input.data[i] == '\n';
		result.column = input.data[i] == '\n' ? 1 : result.column + 1;
	}
	return result;
}

static struct bytes keep(struct toy *toy, struct buffer *output)
{
	bytes_list_add(&toy->kept, buffer_view(output));
	output->size = 0;
	return toy->kept.items[toy->kept.count - 1];
}

static size_t read_extent(const struct toy *toy, const struct toy_result *result)
{
	size_t block = toy->block_size, past_end = result->input.size + 1;
	return block ? size_min((result->offset / block + 1) * block, past_end) : past_end;
}

static bool run(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                struct observation *observations)
{
	struct toy *toy = context;
	cr_assert_leq(count, RUN_MAX_BATCH);
	bytes_list_finish(&toy->kept);
	for (size_t i = 0; i < count; i++) {
		if (toy->run_limit && toy->runs == toy->run_limit)
			return false;
		toy->runs++;
		struct toy_result result = toy_parse(toy, inputs[i]);
		observations[i] = (struct observation){ .code = toy->report(toy, &result) };
		observations[i].out = keep(toy, &toy->out);
		observations[i].err = keep(toy, &toy->err);
		observations[i].read_extent =
			mode == RUN_TRICKLE ? read_extent(toy, &result) : READ_EXTENT_UNKNOWN;
	}
	return true;
}

struct runner toy_runner(struct toy *toy)
{
	return (struct runner){ run, toy, toy->path };
}

static void append_value(struct rng *rng, unsigned depth, struct buffer *input)
{
	static const char *const spaces[] = { "", "", "", " ", "\n", "#| a ) |#" };
	static const char *const atoms[] = { "1", "207", "\"\"", "\"a ]\"", "\"value here\"" };
	buffer_append_format(input, "%s", spaces[rng_below(rng, 6)]);
	if (depth == 0 || rng_one_in(rng, 3)) {
		buffer_append_format(input, "%s", atoms[rng_below(rng, 5)]);
		return;
	}
	buffer_append_byte(input, '[');
	for (size_t i = 0, count = rng_below(rng, 4); i < count; i++) {
		buffer_append_format(input, "%s", i ? "," : "");
		append_value(rng, depth - 1, input);
	}
	buffer_append_byte(input, ']');
}

void toy_random_input(const struct toy *toy, uint64_t seed, struct buffer *input)
{
	struct rng rng = { seed };
	input->size = 0;
	buffer_append_format(input, "%s", toy->keyword ? toy->keyword : "");
	append_value(&rng, 3, input);
	size_t damage = rng_below(&rng, 4);
	if (damage > 0)
		input->size = rng_below(&rng, input->size + 1);
	if (damage > 1)
		buffer_append_byte(input, (uint8_t) "]),x@["[rng_below(&rng, 6)]);
}

void toy_finish(struct toy *toy)
{
	buffer_finish(&toy->out);
	buffer_finish(&toy->err);
	bytes_list_finish(&toy->kept);
}

struct verdict judge_bytes(struct judge *judge, struct bytes input)
{
	struct validator validator = judge_validator(judge);
	struct verdict verdict;
	cr_assert(validator.validate(validator.context, &input, 1, &verdict));
	return verdict;
}

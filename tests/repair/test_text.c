/* Repair of an invented language, whose parser tells more or less:
 *
 *     items: (NAME "=" value ";" | "do" items "done" | "(" NAME ")" items "(!" NAME ")")*
 *     value: DIGITS | STRING | "[" value ("," value)* "]" */
#include <criterion/criterion.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "base/word.h"
#include "repair/repair.h"

#define MAX_DEPTH 200

enum telling {
	TELLS_INDEX,
	TELLS_INCOMPLETE,
	TELLS_MESSAGE, /* which differs for a text that is cut short */
	TELLS_NOTHING,
};

struct parser {
	struct bytes text;
	size_t at;
};

static int peek(struct parser *parser)
{
	while (parser->at < parser->text.size && is_space(parser->text.data[parser->at]))
		parser->at++;
	return parser->at < parser->text.size ? parser->text.data[parser->at] : -1;
}

static bool take(struct parser *parser, int mark)
{
	bool is_there = peek(parser) == mark;
	parser->at += is_there;
	return is_there;
}

static struct bytes take_word(struct parser *parser)
{
	peek(parser);
	size_t start = parser->at;
	parser->at = word_end(parser->text, start);
	return bytes_slice(parser->text, start, parser->at);
}

static bool parse_value(struct parser *parser, size_t depth)
{
	if (take(parser, '"')) {
		while (parser->at < parser->text.size &&
		       !strchr("\"\n", parser->text.data[parser->at]))
			parser->at++;
		return parser->at < parser->text.size && parser->text.data[parser->at] == '"' &&
		       take(parser, '"');
	}
	if (!take(parser, '['))
		return is_digit((uint8_t)peek(parser)) && take_word(parser).size > 0;
	do
		if (depth == MAX_DEPTH || !parse_value(parser, depth + 1))
			return false;
	while (take(parser, ','));
	return take(parser, ']');
}

/* The closer is a name, "done", or empty for the end of the text. */
static bool parse_items(struct parser *parser, struct bytes closer, size_t depth)
{
	const struct bytes done = bytes_of_string("done");
	while (depth < MAX_DEPTH && peek(parser) >= 0) {
		bool is_section = take(parser, '('), closes = is_section && take(parser, '!');
		struct bytes word = take_word(parser);
		bool ok = word.size > 0;
		if (closes)
			return ok && bytes_equal(word, closer) && take(parser, ')');
		if (bytes_equal(word, done))
			return !is_section && bytes_equal(closer, done);
		if (is_section)
			ok = ok && take(parser, ')') && parse_items(parser, word, depth + 1);
		else if (bytes_equal(word, bytes_of_string("do")))
			ok = parse_items(parser, done, depth + 1);
		else
			ok = ok && take(parser, '=') && parse_value(parser, 0) && take(parser, ';');
		if (!ok)
			return false;
	}
	return closer.size == 0;
}

static bool is_valid(struct bytes text)
{
	return parse_items(&(struct parser){ text, 0 }, (struct bytes){ 0 }, 0);
}

struct target {
	enum telling telling;
	size_t max_runs;
	size_t runs;
	bool refutes; /* every result, when asked to confirm it */
};

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct target *target = context;
	cr_assert_leq(target->runs, target->max_runs, "it asked again after the end");
	for (size_t i = 0; i < count; i++) {
		struct parser parser = { inputs[i], 0 };
		bool ok = parse_items(&parser, (struct bytes){ 0 }, 0);
		bool is_short = parser.at == inputs[i].size;
		verdicts[i] = (struct verdict){
			.kind = ok ? VERDICT_COMPLETE
			        : is_short && target->telling <= TELLS_INCOMPLETE
			                ? VERDICT_INCOMPLETE
			                : VERDICT_INCORRECT,
			.index = target->telling == TELLS_INDEX && !is_short ? parser.at
			                                                     : VERDICT_NO_INDEX,
			.signature = target->telling == TELLS_NOTHING ? 1 : 1 + is_short,
		};
	}
	target->runs += count;
	return target->runs <= target->max_runs;
}

static bool confirm(void *context, struct bytes text)
{
	return !((struct target *)context)->refutes && is_valid(text);
}

static enum repair_end repair(struct target *target, struct bytes file, struct draft *result)
{
	const struct repair_options options = { { validate, .context = target },
		                                confirm,
		                                .context = target };
	return repair_file(file, &options, result);
}

static void write_items(struct buffer *text, struct rng *rng, size_t depth)
{
	static const char *const names[] = { "width", "colour", "title", "margin", "font_size" };
	for (size_t count = 2 + rng_below(rng, 2); count > 0; count--) {
		const char *name = names[rng_below(rng, COUNT_OF(names))];
		size_t kind = depth < 2 ? count % 2 : rng_below(rng, depth < 3 ? 4 : 2) + 2;
		if (kind == 2 || kind == 3) {
			buffer_append_format(text,
			                     kind == 2 ? "%s = [%zu, [1, 20]];\n"
			                               : "%s = \"about %zu\";\n",
			                     name, rng_below(rng, 999));
			continue;
		}
		buffer_append_format(text, kind % 2 ? "(%s)\n" : "do\n", name);
		write_items(text, rng, depth + 1);
		buffer_append_format(text, kind % 2 ? "(!%s)\n" : "done\n", name);
	}
}

static void cut_short(struct buffer *file, struct rng *rng)
{
	file->size -= 1 + rng_below(rng, file->size / 2);
}

static void spoil_one(struct buffer *file, struct rng *rng)
{
	file->data[rng_below(rng, file->size)] = (uint8_t)rng_next(rng);
}

static void spoil_three(struct buffer *file, struct rng *rng)
{
	for (size_t i = 0; i < 3; i++)
		spoil_one(file, rng);
}

static void blot(struct buffer *file, struct rng *rng)
{
	memset(file->data + rng_below(rng, file->size - 60), 0, 60);
}

/* Every file must be mended. Gives the mean of the bytes lost. */
static double mean_loss(void (*damage)(struct buffer *, struct rng *), enum telling telling,
                        size_t files)
{
	size_t lost = 0;
	for (uint64_t seed = 0; seed < files; seed++) {
		struct rng rng = { seed };
		struct buffer file = { 0 };
		do {
			file.size = 0;
			write_items(&file, &rng, 0);
			cr_assert(is_valid(buffer_view(&file)));
			damage(&file, &rng);
		} while (is_valid(buffer_view(&file)));
		struct draft result;
		enum repair_end end = repair(&(struct target){ telling, .max_runs = 200000 },
		                             buffer_view(&file), &result);
		cr_expect(end == REPAIR_FOUND && is_valid(draft_view(&result)), "seed %d: %s",
		          (int)seed, buffer_string(&file));
		lost += draft_lost(&result);
		draft_finish(&result);
		buffer_finish(&file);
	}
	return (double)lost / (double)files;
}

#define expect_loss(damage, telling, files, most)                                   \
	do {                                                                        \
		double loss = mean_loss(damage, telling, files);                    \
		cr_expect_leq(loss, most, "%.1f bytes were lost on average", loss); \
	} while (0)

Test(repair_text, a_file_that_is_cut_short_is_closed)
{
	expect_loss(cut_short, TELLS_INCOMPLETE, 20, 2);
}

Test(repair_text, spoiled_bytes_are_mended_with_or_without_an_index)
{
	expect_loss(spoil_three, TELLS_INDEX, 12, 5);
	expect_loss(spoil_three, TELLS_INCOMPLETE, 12, 5);
}

Test(repair_text, a_message_alone_shows_where_and_one_byte_needs_not_even_that)
{
	expect_loss(spoil_three, TELLS_MESSAGE, 5, 6);
	expect_loss(spoil_one, TELLS_NOTHING, 5, 1);
}

Test(repair_text, a_run_of_garbage_is_cut_out)
{
	expect_loss(blot, TELLS_INCOMPLETE, 2, 90);
}

Test(repair_text, deep_nesting_is_closed_in_full)
{
	struct buffer file = { 0 };
	for (size_t i = 0; i < 100; i++)
		buffer_append_format(&file, i < 30 ? "(s%zu) " : i == 30 ? "x = [" : "[", i);
	buffer_append_format(&file, "\"cut");
	struct draft result;
	cr_expect_eq(repair(&(struct target){ .max_runs = 200000 }, buffer_view(&file), &result),
	             REPAIR_FOUND);
	cr_expect_eq(draft_lost(&result), 0);
	draft_finish(&result);
	buffer_finish(&file);
}

Test(repair_text, it_stops_when_told_and_gives_nothing_unconfirmed_or_mostly_lost)
{
	static const struct {
		const char *file;
		struct target target;
		enum repair_end end;
	} cases[] = {
		{ "a = 1; b = [2, ?3]; c = 4;", { .max_runs = 10 }, REPAIR_STOPPED },
		{ "a = 1; b = [2", { .max_runs = 5000, .refutes = true }, REPAIR_STOPPED },
		{ "???", { .max_runs = SIZE_MAX }, REPAIR_EXHAUSTED },
		{ "", { .max_runs = 1 }, REPAIR_FOUND },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct target target = cases[i].target;
		struct draft result;
		cr_expect_eq(repair(&target, bytes_of_string(cases[i].file), &result), cases[i].end,
		             "case %zu", i);
		draft_finish(&result);
	}
}

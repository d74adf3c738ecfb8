#include "adapters/judge/numbers.h"

#include <ctype.h>
#include <stdlib.h>

#include "adapters/rules/text.h"
#include "base/alloc.h"
#include "base/rng.h"

enum {
	MAX_SITES = 4096,
	MAX_NUMBERS_IN_LINE = 6,
	MAX_DIGITS = 16,
	/* A shorter word of the letters a to f is more likely a word, such as "bad". */
	MIN_DIGITS_OF_LETTERS = 4,
	TAIL_BYTES = 400, /* of each stream; a complaint comes last */
};

struct number {
	uint64_t hexadecimal;
	uint64_t decimal;
	bool may_be_decimal;
};

static bool read_number(struct bytes word, struct number *number)
{
	bool has_base = word.size > 2 && word.data[0] == '0' && tolower(word.data[1]) == 'x';
	struct bytes digits = bytes_slice(word, has_base ? 2 : 0, word.size);
	bool has_digit = has_base;
	*number = (struct number){ .may_be_decimal = !has_base };
	for (size_t i = 0; i < digits.size; i++) {
		uint8_t byte = digits.data[i];
		if (!isxdigit(byte))
			return false;
		unsigned value = isdigit(byte) ? byte - (unsigned)'0' : (byte | 0x20U) - 'a' + 10;
		number->hexadecimal = number->hexadecimal * 16 + value;
		number->decimal = number->decimal * 10 + value;
		number->may_be_decimal &= value < 10;
		has_digit |= value < 10;
	}
	return digits.size <= MAX_DIGITS && (has_digit || digits.size >= MIN_DIGITS_OF_LETTERS);
}

static void add_comparison(struct number_tracer *tracer, struct trace *trace, uint64_t key,
                           uint64_t left, uint64_t right)
{
	uint64_t *site = tracer->sites.count < MAX_SITES ? hash_map_at(&tracer->sites, key)
	                                                 : hash_map_find(&tracer->sites, key);
	if (!site || trace->count == NUMBERS_MAX_COMPARISONS)
		return;
	if (*site == 0)
		*site = tracer->sites.count;
	tracer->comparisons[(size_t)(trace->comparisons - tracer->comparisons) + trace->count++] =
		(struct comparison){ (uint32_t)*site - 1, COMPARISON_EQUALITY, sizeof left,
		                     left == right, .operands = { left, right } };
}

/* A line is known by the word before each number, since the rest may echo the input. */
static void read_line(struct number_tracer *tracer, struct bytes line, struct trace *trace)
{
	struct number last = { 0 };
	uint64_t word_hash = 0, last_label = 0;
	size_t count = 0;
	for (size_t start = 0, end; start < line.size && count < MAX_NUMBERS_IN_LINE;
	     start = end + 1) {
		for (end = start; end < line.size && isalnum(line.data[end]);)
			end++;
		struct bytes word = bytes_slice(line, start, end);
		struct number number;
		if (!read_number(word, &number)) {
			word_hash = word.size ? bytes_hash(word, 0) : word_hash;
			continue;
		}
		uint64_t key = mix_bits(last_label + count) ^ word_hash;
		if (count > 0)
			add_comparison(tracer, trace, mix_bits(key), last.hexadecimal,
			               number.hexadecimal);
		if (count > 0 && last.may_be_decimal && number.may_be_decimal)
			add_comparison(tracer, trace, mix_bits(key + 1), last.decimal,
			               number.decimal);
		last = number;
		last_label = word_hash;
		count++;
	}
}

static void read_stream(struct number_tracer *tracer, struct bytes text, struct trace *trace)
{
	struct bytes rest =
		bytes_slice(text, text.size - size_min(text.size, TAIL_BYTES), text.size);
	for (struct bytes line; text_split(&rest, '\n', &line);)
		read_line(tracer, line, trace);
}

void number_tracer_read(struct number_tracer *tracer, const struct observation *observations,
                        size_t count, struct trace *traces)
{
	if (!tracer->comparisons)
		tracer->comparisons = alloc_zeroed(OBSERVER_MAX_TRACES * NUMBERS_MAX_COMPARISONS,
		                                   sizeof *tracer->comparisons);
	for (size_t i = 0; i < count; i++) {
		traces[i] = (struct trace){ tracer->comparisons + i * NUMBERS_MAX_COMPARISONS,
			                    .count = 0 };
		read_stream(tracer,
		            observations[i].err.size ? observations[i].err : observations[i].out,
		            &traces[i]);
		traces[i].before_complaint = traces[i].count;
	}
}

void number_tracer_finish(struct number_tracer *tracer)
{
	hash_map_finish(&tracer->sites);
	free(tracer->comparisons);
}

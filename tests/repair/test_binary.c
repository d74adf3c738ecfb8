/* Repair of an invented format, whose checker is silent but for its comparisons: a magic number,
 * the file's size, and records of a length, that many bytes and their checksum. */
#include <criterion/criterion.h>

#include "base/rng.h"
#include "repair/repair.h"
#include "search/solver/fields.h"

#define MAGIC 0x00c0ffee
#define HEADER_BYTES 8
#define RECORDS 5
#define MAX_COMPARISONS 64

static const struct field_format word = { 4, true }, half = { 2, false };

struct log {
	struct comparison comparisons[MAX_COMPARISONS];
	size_t count;
};

static bool compare(struct log *log, uint32_t site, enum comparison_kind kind, uint64_t a,
                    uint64_t b)
{
	bool holds = kind == COMPARISON_ORDER ? a <= b : a == b;
	if (log->count < MAX_COMPARISONS)
		log->comparisons[log->count++] =
			(struct comparison){ site, kind, 4, holds, .operands = { a, b } };
	return holds;
}

static uint32_t checksum_of(struct bytes data)
{
	return (uint32_t)bytes_hash(data, 7);
}

static bool check(struct bytes file, struct log *log)
{
	log->count = 0;
	if (!compare(log, 0, COMPARISON_ORDER, HEADER_BYTES, file.size) ||
	    !compare(log, 1, COMPARISON_EQUALITY, field_read(file.data, word), MAGIC) ||
	    !compare(log, 2, COMPARISON_EQUALITY, field_read(file.data + 4, word), file.size))
		return false;
	for (size_t at = HEADER_BYTES, end; at < file.size; at = end + 4) {
		if (!compare(log, 3, COMPARISON_ORDER, at + 2, file.size))
			return false;
		end = at + 2 + field_read(file.data + at, half);
		if (!compare(log, 4, COMPARISON_ORDER, end + 4, file.size) ||
		    !compare(log, 5, COMPARISON_EQUALITY, field_read(file.data + end, word),
		             checksum_of(bytes_slice(file, at + 2, end))))
			return false;
	}
	return true;
}

static bool confirm(void *context, struct bytes file)
{
	(void)context;
	return check(file, &(struct log){ .count = 0 });
}

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	size_t *runs_left = context;
	for (size_t i = 0; i < count; i++)
		verdicts[i] =
			(struct verdict){ .kind = confirm(NULL, inputs[i]) ? VERDICT_COMPLETE
			                                                   : VERDICT_INCORRECT,
			                  .index = VERDICT_NO_INDEX };
	*runs_left -= size_min(*runs_left, count);
	return *runs_left > 0;
}

static bool trace(void *context, const struct bytes *inputs, size_t count, struct trace *traces)
{
	(void)context;
	static struct log logs[OBSERVER_MAX_TRACES];
	for (size_t i = 0; i < count; i++) {
		bool ok = check(inputs[i], &logs[i]);
		traces[i] = (struct trace){ logs[i].comparisons, logs[i].count, logs[i].count,
			                    logs[i].count,
			                    .end = ok ? TRACE_ACCEPTED : TRACE_REJECTED };
	}
	return true;
}

static bool sees_blocks(void *context)
{
	(void)context;
	return true;
}

static bool observe(void *context, struct observer *observer)
{
	(void)context;
	*observer = (struct observer){ .sees_blocks = sees_blocks, .trace = trace };
	return true;
}

static void append_field(struct buffer *file, struct field_format format, uint64_t value)
{
	uint8_t field[4];
	field_write(field, format, value);
	buffer_append(file, (struct bytes){ field, format.width });
}

/* Gives where each record's checksum is. */
static struct buffer sound_file(struct rng *rng, size_t sums[RECORDS])
{
	struct buffer file = { 0 };
	append_field(&file, word, MAGIC);
	append_field(&file, word, 0);
	for (size_t i = 0; i < RECORDS; i++) {
		size_t size = 20 + rng_below(rng, 1500), start = file.size + 2;
		append_field(&file, half, size);
		while (file.size < start + size)
			buffer_append_byte(&file, (uint8_t)rng_next(rng));
		sums[i] = file.size;
		append_field(&file, word,
		             checksum_of(bytes_slice(buffer_view(&file), start, file.size)));
	}
	field_write(file.data + 4, word, file.size);
	return file;
}

static struct draft repaired(struct bytes file, bool observes, enum repair_end wanted)
{
	size_t runs_left = 3000;
	const struct repair_options options = { { validate, .context = &runs_left },
		                                confirm,
		                                .observe = observes ? observe : NULL };
	struct draft result;
	cr_expect_eq(repair_file(file, &options, &result), wanted);
	return result;
}

Test(repair_binary, the_magic_the_size_and_several_checksums_are_put_right)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		struct rng rng = { seed };
		size_t sums[RECORDS];
		struct buffer sound = sound_file(&rng, sums), file = { 0 };
		buffer_append(&file, buffer_view(&sound));
		const size_t fields[] = { 0, 4, sums[seed % 3], sums[3 + seed % 2] };
		for (size_t i = 0; i < 4; i++)
			field_write(file.data + fields[i], word, rng_next(&rng));
		struct draft result = repaired(buffer_view(&file), true, REPAIR_FOUND);
		cr_expect(bytes_equal(draft_view(&result), buffer_view(&sound)), "seed %d",
		          (int)seed);
		draft_finish(&result);
		if (seed == 0) {
			result = repaired(buffer_view(&file), false, REPAIR_STOPPED);
			draft_finish(&result);
		}
		buffer_finish(&file);
		buffer_finish(&sound);
	}
}

Test(repair_binary, a_file_that_is_cut_short_gets_lengths_and_a_checksum_that_agree)
{
	for (uint64_t seed = 0; seed < 6; seed++) {
		struct rng rng = { seed };
		size_t sums[RECORDS];
		struct buffer file = sound_file(&rng, sums);
		file.size = sums[3] - rng_below(&rng, 20);
		struct draft result = repaired(buffer_view(&file), true, REPAIR_FOUND);
		cr_expect(confirm(NULL, draft_view(&result)) && draft_lost(&result) <= 10,
		          "seed %d lost %zu", (int)seed, draft_lost(&result));
		draft_finish(&result);
		buffer_finish(&file);
	}
}

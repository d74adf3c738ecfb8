#include "search/solver/solutions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"

#define MAX_FIELDS 3 /* of one operand, counting from the end of the input */
#define MAX_GAP 5

struct writer {
	const struct goal *goal;
	struct bytes text;
	struct batch *batch;
	bool resizes;
};

/* Neighbouring bytes that move an operand, with the one that moves it least. */
struct field {
	const struct influence *least;
	size_t start;
	size_t end;
};

static void add_replaced(const struct writer *writer, size_t start, size_t end, struct bytes middle)
{
	batch_add(writer->batch, bytes_slice(writer->text, 0, start), middle,
	          bytes_from(writer->text, size_min(end, writer->text.size)), writer->goal->place);
}

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* The field that ends with influence *end - 1; moves *end to before it. */
static struct field take_last_field(struct influences influences, size_t *end)
{
	const struct influence *at = &influences.items[--*end];
	struct field field = { at, at->byte, at->byte + 1 };
	for (; *end > 0 && at[-1].byte + 1 == field.start; --*end, field.start--) {
		at--;
		if (magnitude(at->move) < magnitude(field.least->move))
			field.least = at;
	}
	return field;
}

/* Repeats the last candidate, and also changes each earlier byte that would be the length of
 * something which ends at the same place, if there is one. */
static void add_with_outer_lengths(const struct writer *writer, size_t byte, size_t gap, size_t end,
                                   int64_t change)
{
	struct batch *batch = writer->batch;
	size_t last = batch->count - 1;
	bool is_copied = false;
	for (size_t at = end - size_min(end, gap + UINT8_MAX); at < byte; at++) {
		if (at + gap + writer->text.data[at] != end)
			continue;
		if (!is_copied) {
			size_t size = batch_text(batch, last).size;
			buffer_reserve(&batch->text, size);
			memcpy(batch->text.data + batch->open,
			       batch->text.data + batch->open - size, size);
			batch->text.size += size;
		}
		is_copied = true;
		batch->text.data[batch->open + at] = (uint8_t)(writer->text.data[at] + change);
	}
	if (is_copied)
		batch_end(batch, writer->goal->place);
}

/* What is measured starts a little after its length, by the width of that and of any field between,
 * or else it is all the rest. */
static void add_resized(const struct writer *writer, size_t byte, int64_t change)
{
	struct bytes text = writer->text;
	struct batch *batch = writer->batch;
	size_t old_size = text.data[byte], new_size = old_size + (size_t)change;
	for (size_t gap = 1, end = 0;
	     gap <= MAX_GAP + 1 && end < text.size && new_size <= UINT8_MAX; gap++) {
		end = gap <= MAX_GAP ? size_min(byte + gap + old_size, text.size) : text.size;
		size_t removed = old_size - size_min(old_size, new_size);
		if (end <= byte + removed)
			continue;
		batch_write(batch, bytes_slice(text, 0, end - removed));
		batch->text.data[batch->open + byte] = (uint8_t)new_size;
		for (size_t added = old_size; added < new_size; added++)
			buffer_append_byte(&batch->text, 0);
		batch_add_text(batch, bytes_from(text, end), writer->goal->place);
		add_with_outer_lengths(writer, byte, gap, end, change);
	}
}

/* Adds to the integer whose lowest byte is there, carrying in one direction as far as need be. */
static void add_sum(const struct writer *writer, size_t byte, int64_t change, bool is_big_endian)
{
	size_t room = is_big_endian ? byte + 1 : writer->text.size - byte;
	struct field_format format = {
		(uint8_t)size_min(goal_comparison(writer->goal)->width, room), is_big_endian
	};
	size_t start = is_big_endian ? byte + 1 - format.width : byte;
	uint8_t sum[sizeof(uint64_t)];
	field_write(sum, format, field_read(writer->text.data + start, format) + (uint64_t)change);
	add_replaced(writer, start, start + format.width, (struct bytes){ sum, format.width });
}

static void add_decimal(const struct writer *writer, struct field field, uint64_t old,
                        uint64_t wanted)
{
	char digits[24];
	snprintf(digits, sizeof digits, "%" PRIu64, old);
	if (!bytes_equal(bytes_slice(writer->text, field.start, field.end),
	                 bytes_of_string(digits)))
		return;
	snprintf(digits, sizeof digits, "%" PRIu64, wanted);
	add_replaced(writer, field.start, field.end, bytes_of_string(digits));
}

/* Takes the operand for a multiple of the field, plus something. */
static void add_for_field(const struct writer *writer, struct field field, uint64_t old,
                          uint64_t wanted)
{
	const struct influence *least = field.least;
	size_t width = goal_comparison(writer->goal)->width;
	int64_t distance = width_signed(wanted - old, width);
	if (distance == 0 || magnitude(least->move) > UINT32_MAX)
		return;
	add_decimal(writer, field, old, wanted);
	int64_t steps = least->move == -1 ? (int64_t) - (uint64_t)distance : distance / least->move;
	/* An order can be reached by going past it. */
	if ((uint64_t)steps * (uint64_t)least->move != (uint64_t)distance) {
		if (!comparison_is_order(goal_comparison(writer->goal)))
			return;
		steps += (distance < 0) == (least->move < 0) ? 1 : -1;
	}
	int64_t change = (int64_t)((uint64_t)steps * (uint64_t)least->step);
	uint64_t low = writer->text.data[least->byte] + (uint64_t)change;
	bool is_alone = field.end - field.start == 1;
	if (low > UINT8_MAX && (is_alone || least->byte != field.start))
		add_sum(writer, least->byte, change, true);
	if (low > UINT8_MAX && (is_alone || least->byte == field.start))
		add_sum(writer, least->byte, change, false);
	/* A byte that is read as signed, or summed, wraps around. */
	if (low <= UINT8_MAX || (width > 1 && magnitude(change) <= UINT8_MAX))
		add_replaced(writer, least->byte, least->byte + 1,
		             (struct bytes){ &(uint8_t){ (uint8_t)low }, 1 });
	if (writer->resizes)
		add_resized(writer, least->byte, change);
}

/* Up to three values of one operand that would give other outcomes. */
static size_t list_wanted(const struct comparison *comparison, size_t side, uint64_t *wanted)
{
	uint64_t own = comparison->operands[side], other = comparison->operands[!side];
	if (comparison->kind == COMPARISON_MASK) {
		wanted[0] = own & other ? own & ~other : own | (other & -other);
		wanted[1] = own | other;
		return wanted[1] == wanted[0] ? 1 : 2;
	}
	wanted[0] = other + (own == other);
	wanted[1] = other - 1;
	wanted[2] = other + 1;
	return !comparison_is_order(comparison) ? 1 : own == other ? 2 : 3;
}

static void add_for_integer(const struct writer *writer, size_t side)
{
	const struct comparison *comparison = goal_comparison(writer->goal);
	struct influences influences = writer->goal->sides[side];
	uint64_t wanted[3];
	size_t wanted_count = list_wanted(comparison, side, wanted);
	for (size_t end = influences.count, fields = 0; end > 0 && fields < MAX_FIELDS; fields++) {
		struct field field = take_last_field(influences, &end);
		for (size_t i = 0; i < wanted_count; i++)
			add_for_field(writer, field, comparison->operands[side], wanted[i]);
	}
}

static void add_for_string(const struct writer *writer, size_t side)
{
	const struct comparison *comparison = goal_comparison(writer->goal);
	struct influences influences = writer->goal->sides[side];
	struct bytes own = operand_text_view(&comparison->texts[side]);
	struct bytes other = operand_text_view(&comparison->texts[!side]);
	size_t last_start = SIZE_MAX;
	for (size_t i = influences.count, fields = 0; i-- > 0 && fields < MAX_FIELDS;) {
		const struct influence *influence = &influences.items[i];
		size_t start = influence->byte - (size_t)influence->move;
		if (start > influence->byte || start == last_start || bytes_equal(own, other))
			continue;
		last_start = start;
		fields++;
		/* The operand may be a word of its own, or the start of all that is left. */
		size_t end = word_end(writer->text, start);
		add_replaced(writer, start, start + own.size, other);
		if (own.size != other.size)
			add_replaced(writer, start, start + other.size, other);
		if (end != start + own.size && end != start + other.size)
			add_replaced(writer, start, end, other);
	}
}

void solutions_write(const struct goal *goal, bool resizes, struct batch *batch)
{
	const struct writer writer = { goal, buffer_view(&goal->taint->text), batch, resizes };
	for (size_t side = 0; side < 2; side++)
		(goal_comparison(goal)->kind == COMPARISON_STRINGS
		         ? add_for_string
		         : add_for_integer)(&writer, side);
	/* A table mostly sorts bytes into such classes. */
	size_t byte;
	for (const char *kind = "aA0 "; *kind && solutions_need_sweep(goal, &byte); kind++)
		add_replaced(&writer, byte, byte + 1, (struct bytes){ (const uint8_t *)kind, 1 });
}

bool solutions_need_sweep(const struct goal *goal, size_t *byte)
{
	const struct comparison *comparison = goal_comparison(goal);
	size_t end = goal->sides[0].count;
	if (comparison->kind == COMPARISON_STRINGS || !comparison->is_constant || end == 0)
		return false;
	const struct influence *least = take_last_field(goal->sides[0], &end).least;
	*byte = least->byte;
	return comparison->kind == COMPARISON_INDEX ||
	       (least->move != least->step && goal->sides[0].count <= 2);
}

void solutions_write_sweep(const struct goal *goal, size_t byte, struct batch *batch)
{
	for (size_t value = 0; value <= UINT8_MAX; value++) {
		batch_write(batch, buffer_view(&goal->taint->text));
		batch->text.data[batch->open + byte] = (uint8_t)value;
		batch_end(batch, goal->place);
	}
}

struct snippet solutions_constant(const struct goal *goal)
{
	const struct comparison *comparison = goal_comparison(goal);
	size_t side = goal->sides[0].count == 0;
	struct snippet constant = { 0 };
	if (goal->sides[!side].count > 0)
		return constant;
	if (comparison->kind == COMPARISON_STRINGS) {
		constant = snippet_of(operand_text_view(&comparison->texts[!side]));
	} else if (comparison->kind == COMPARISON_EQUALITY &&
	           comparison->operands[!side] > UINT8_MAX) {
		size_t end = goal->sides[side].count;
		struct field field = take_last_field(goal->sides[side], &end);
		struct field_format format = { (uint8_t)size_min(field.end - field.start,
			                                         comparison->width),
			                       field.least->byte != field.start };
		if (field_read(goal->taint->text.data + field.start, format) ==
		            comparison->operands[side] &&
		    comparison->operands[!side] <= width_mask(format.width)) {
			field_write(constant.data, format, comparison->operands[!side]);
			constant.size = format.width;
		}
	}
	constant.size = constant.size > 1 ? constant.size : 0;
	return constant;
}

void solutions_write_sizes(const struct taint *taint, size_t room, struct batch *batch)
{
	struct bytes text = taint_body(taint);
	for (size_t i = 0; i < taint->size_influence_count; i++) {
		const struct influence *influence = &taint->size_influences[i];
		const struct comparison *comparison = &taint->comparisons[influence->comparison];
		uint64_t wanted[3];
		for (size_t left = list_wanted(comparison, influence->side, wanted); left > 0;
		     left--) {
			uint64_t distance = (uint64_t)width_signed(
				wanted[left - 1] - comparison->operands[influence->side],
				comparison->width);
			size_t size = text.size + distance * (uint64_t)influence->move;
			if (size == 0 || size > room || size == text.size)
				continue;
			batch_write(batch, bytes_slice(text, 0, size_min(size, text.size)));
			for (size_t added = text.size; added < size; added++)
				buffer_append_byte(&batch->text, 0);
			batch_add_text(batch, taint_trailer(taint), influence->comparison);
		}
	}
}

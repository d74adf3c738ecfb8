#include "search/solver/spell.h"

#include "base/word.h"

#define MAX_COMPARISONS_BETWEEN 4
#define MAX_WORD_BYTES 32
#define LEAST_WORD_BYTES 3

static bool is_match(const struct trace *trace, size_t place)
{
	if (place >= trace->count)
		return false;
	const struct comparison *comparison = &trace->comparisons[place];
	return comparison->kind == COMPARISON_EQUALITY &&
	       comparison->operands[0] == comparison->operands[1];
}

/* Past the end of its input, a target sees 0 or EOF. */
static bool is_byte_at(uint64_t operand, struct bytes text, size_t at)
{
	if (at == text.size)
		return (uint8_t)operand == 0 || (uint8_t)operand == UINT8_MAX;
	return (uint8_t)operand == text.data[at];
}

/* Inserts what the next comparison wants, so that the rest of the input stays. False if it wants
 * nothing. */
static bool write_next(struct speller *speller, size_t index, struct bytes text,
                       const struct trace *trace)
{
	struct spelling *spelling = &speller->items[index];
	size_t end = size_min(spelling->place + 1 + MAX_COMPARISONS_BETWEEN, trace->count);
	for (size_t place = spelling->place + 1; place < end; place++) {
		const struct comparison *comparison = &trace->comparisons[place];
		for (size_t side = 0; side < 2 && comparison->kind == COMPARISON_EQUALITY; side++) {
			uint64_t wanted = comparison->operands[!side];
			if (!is_byte_at(comparison->operands[side], text, spelling->end) ||
			    wanted == 0 || wanted > INT8_MAX ||
			    (side == 1 && comparison->is_constant))
				continue;
			batch_add(&speller->next, bytes_slice(text, 0, spelling->end),
			          (struct bytes){ &(uint8_t){ (uint8_t)wanted }, 1 },
			          bytes_from(text, spelling->end), index);
			spelling->end++;
			spelling->place = place;
			return true;
		}
	}
	return false;
}

void speller_add(struct speller *speller, struct bytes text, size_t at, const struct trace *trace,
                 size_t place)
{
	if (speller->count == MAX_SPELLINGS || !is_match(trace, place))
		return;
	speller->items[speller->count] = (struct spelling){ at, at + 1, place };
	speller->count += write_next(speller, speller->count, text, trace);
}

/* The word may have to stand apart, or to replace the one that it has been put into. */
static void write_ends(struct speller *speller, const struct spelling *spelling, struct bytes text)
{
	struct bytes head = bytes_slice(text, 0, spelling->end);
	size_t overwritten = size_min(2 * spelling->end - spelling->start - 1, text.size);
	const size_t resumes[] = { spelling->end, word_end(text, spelling->end), overwritten };
	for (size_t i = 0; i < 3; i++)
		batch_add(&speller->next, head, i == 0 ? bytes_of_string(" ") : NO_BYTES,
		          bytes_from(text, resumes[i]), MAX_SPELLINGS);
}

static void on_spelled(void *context, const struct batch *batch, size_t item,
                       const struct trace *trace)
{
	struct speller *speller = context;
	size_t index = batch->items[item].tag;
	struct bytes text = batch_text(batch, item);
	if (index == MAX_SPELLINGS)
		return;
	const struct spelling *spelling = &speller->items[index];
	if (!is_match(trace, spelling->place) ||
	    spelling->end - spelling->start == MAX_WORD_BYTES ||
	    write_next(speller, index, text, trace) ||
	    spelling->end - spelling->start < LEAST_WORD_BYTES)
		return;
	write_ends(speller, spelling, text);
	size_t start = spelling->start;
	while (start > 0 && is_letter(text.data[start - 1]) && is_letter(text.data[start]))
		start--;
	/* The spelling may have run on into what the target expects after the word. */
	size_t end = size_min(word_end(text, start), spelling->end);
	end = end - start >= LEAST_WORD_BYTES ? end : spelling->end;
	ADD_RESULT(speller->results, RESULT_MATCH, bytes_slice(text, start, end),
	           bytes_slice(text, 0, start),
	           .is_strong = is_binary(text) && end == word_end(text, start));
}

void speller_run(struct speller *speller, struct tracing *tracing, struct stage_results *results)
{
	speller->results = results;
	while (speller->next.count > 0) {
		struct batch emptied = speller->batch;
		batch_clear(&emptied);
		speller->batch = speller->next;
		speller->next = emptied;
		tracing_run(tracing, &speller->batch, NULL,
		            (struct trace_listener){ on_spelled, speller });
	}
	speller->count = 0;
}

void speller_finish(struct speller *speller)
{
	batch_finish(&speller->batch);
	batch_finish(&speller->next);
}

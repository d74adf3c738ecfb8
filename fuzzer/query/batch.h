/* batch.h: candidates that are written piece by piece and asked about together. */
#pragma once
#include "base/verdict.h"

#define NO_INDEX UINT32_MAX

/* A verdict, made small enough to remember. */
struct answer {
	uint32_t signature;
	uint32_t index; /* into the candidate, or NO_INDEX */
	uint8_t kind;   /* an enum verdict_kind */
	bool is_slow;
};

struct candidate {
	size_t start;
	size_t end;
	size_t tag; /* the writer's own */
	struct answer answer;
};

/* All zeros is an empty batch. */
struct batch {
	struct buffer text; /* the candidates end to end, then the one being written */
	size_t open;        /* where that one starts */
	struct candidate *items;
	size_t count;
	size_t capacity;
};

static inline bool is_valid(struct answer answer)
{
	return answer.kind == VERDICT_COMPLETE;
}

static inline bool is_viable(struct answer answer)
{
	return answer.kind == VERDICT_COMPLETE || answer.kind == VERDICT_INCOMPLETE;
}

static inline bool answers_alike(struct answer a, struct answer b)
{
	return a.kind == b.kind && a.signature == b.signature;
}

static inline void batch_write(struct batch *batch, struct bytes piece)
{
	buffer_append(&batch->text, piece);
}

/* The candidate being written, so far. */
static inline struct bytes batch_open_text(const struct batch *batch)
{
	return bytes_slice(buffer_view(&batch->text), batch->open, batch->text.size);
}

/* Ends the candidate being written. */
void batch_end(struct batch *batch, size_t tag);

/* Writes and ends a candidate of three pieces. */
void batch_add(struct batch *batch, struct bytes before, struct bytes middle, struct bytes after,
               size_t tag);

static inline void batch_add_text(struct batch *batch, struct bytes text, size_t tag)
{
	batch_add(batch, text, NO_BYTES, NO_BYTES, tag);
}

/* Adds a candidate for each text, tagged with its place. */
void batch_add_all(struct batch *batch, const struct buffer *texts, size_t count);

/* Valid until the batch is next written. */
static inline struct bytes batch_text(const struct batch *batch, size_t i)
{
	return bytes_slice(buffer_view(&batch->text), batch->items[i].start, batch->items[i].end);
}

static inline struct answer batch_answer(const struct batch *batch, size_t i)
{
	return batch->items[i].answer;
}

static inline bool batch_is_valid(const struct batch *batch, size_t i)
{
	return is_valid(batch_answer(batch, i));
}

size_t batch_count_valid(const struct batch *batch);

void batch_clear(struct batch *batch);
void batch_finish(struct batch *batch);

/* slate.h: candidates that are written piece by piece and asked about together. */
#pragma once
#include "base/verdict.h"

#define NO_INDEX UINT32_MAX

/* A verdict, made small enough to remember. */
struct answer {
	uint32_t signature;
	uint32_t index; /* into the candidate, or NO_INDEX */
	uint8_t kind;   /* an enum verdict_kind */
	bool is_slow;
	bool fresh; /* the target ran for it just now */
};

struct candidate {
	size_t start;
	size_t end;
	size_t tag; /* the writer's own */
	struct answer answer;
};

/* All zeros is an empty slate. */
struct slate {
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

static inline void slate_write(struct slate *slate, struct bytes piece)
{
	buffer_append(&slate->text, piece);
}

/* The candidate being written, so far. */
static inline struct bytes slate_open_text(const struct slate *slate)
{
	return bytes_slice(buffer_view(&slate->text), slate->open, slate->text.size);
}

/* Ends the candidate being written. */
void slate_end(struct slate *slate, size_t tag);

/* Writes and ends a candidate of three pieces. */
void slate_add(struct slate *slate, struct bytes before, struct bytes middle, struct bytes after,
               size_t tag);

/* Valid until the slate is next written. */
static inline struct bytes slate_text(const struct slate *slate, size_t i)
{
	return bytes_slice(buffer_view(&slate->text), slate->items[i].start, slate->items[i].end);
}

static inline struct answer slate_answer(const struct slate *slate, size_t i)
{
	return slate->items[i].answer;
}

void slate_clear(struct slate *slate);
void slate_finish(struct slate *slate);

#define NO_BYTES ((struct bytes){ NULL, 0 })

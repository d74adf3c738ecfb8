/* reader.h: apply an adapter's rules to one response. It runs nothing, and caches what it can. */
#pragma once
#include "adapters/rules/rules.h"
#include "adapters/rules/shapes.h"
#include "base/observation.h"

/* Its views are valid until the reader's next call, and as long as the observation. */
struct reading {
	const struct rule *rule; /* the first that matches; a bare [incorrect] if none does */
	struct place place;
	struct bytes message;     /* masked; empty if there is none */
	struct shape_match match; /* set by reader_classify */
};

struct reader;

/* Borrows both until reader_destroy. input_path may be NULL. */
struct reader *reader_create(struct adapter *adapter, const char *input_path);

/* Accepts NULL. */
void reader_destroy(struct reader *reader);

/* Reads the response to input of a run that ended with RUN_EXITED. Adds no shape. */
void reader_read(struct reader *reader, struct bytes input, const struct observation *observation,
                 struct reading *reading);

/* As reader_read, and finds or makes the message's shape too. */
void reader_classify(struct reader *reader, struct bytes input,
                     const struct observation *observation, struct reading *reading);

/* False too for a run that did not exit. */
bool reader_accepts(struct reader *reader, struct bytes input,
                    const struct observation *observation);

/* Whether the stream that holds the message has this masked text anywhere. */
bool reader_finds(struct reader *reader, const struct observation *observation, struct bytes text);

/* The tokens that messages of this shape name. They last as long as the adapter. */
const struct bytes_list *reader_expected(struct reader *reader, struct shape *shape);

/* spans.h: parse a sentence by a sketch, and tell what each span of it is and could be. */
#pragma once
#include "grammar/learn/sketch.h"

struct spans;

/* Borrows nothing. Release with free. */
struct spans *spans_create(void);

/* Whether the sketch gives the sentence, which must not be empty. The functions below speak of the
 * last call, and need the sketch to be as it was then. */
bool spans_parse(struct spans *spans, const struct sketch *sketch, const struct phrase *sentence);

/* Whether the tokens from start up to end are a phrase of the form. */
bool spans_is_form(const struct spans *spans, size_t start, size_t end, size_t form);

/* Prepares for spans_is_wanted. */
void spans_look_outside(struct spans *spans);

/* Whether the sentence would parse if those tokens fitted the hole. */
bool spans_is_wanted(const struct spans *spans, size_t start, size_t end, size_t hole);

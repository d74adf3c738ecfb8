/* shrink.h: cut an input down for as long as it keeps some property. */
#pragma once
#include "base/bytes.h"

enum shrink_answer {
	SHRINK_KEEPS,
	SHRINK_LOSES,
	SHRINK_STOP, /* out of time, or broken */
};

typedef enum shrink_answer shrink_test(void *context, struct bytes candidate);

/* Removes blocks, then any stretch, then pairs of bytes such as brackets, until nothing helps.
 * The input must have the property, and has it afterwards. False if the test said to stop. */
bool shrink(struct buffer *input, shrink_test *test, void *context);

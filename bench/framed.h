/* framed.h: inputs as the evaluation pipes them: a line with the size, then that many bytes. */
#pragma once
#include <stdio.h>
#include <stdlib.h>

#include "base/observation.h"

/* False at the end of standard input. The input is valid until the next call. */
static inline bool framed_read(struct bytes *input)
{
	static uint8_t data[RUN_MAX_INPUT_BYTES];
	char line[32];
	if (!fgets(line, sizeof line, stdin))
		return false;
	*input = (struct bytes){ data, strtoul(line, NULL, 10) };
	return input->size <= sizeof data && fread(data, 1, input->size, stdin) == input->size;
}

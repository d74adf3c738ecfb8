/* valid_line.h: the lines of valid.jsonl, {"seconds":0.12,"execs":345,"input":"[1]"}, where one
 * character of the input is one byte. A campaign writes millions, so no JSON library is used. */
#pragma once
#include "base/bytes.h"

/* All of a line that comes before the input. One stamp serves a whole batch. */
struct valid_stamp {
	char text[96];
	size_t size;
};

struct valid_stamp valid_stamp_at(uint64_t elapsed_us, uint64_t execs);

/* Appends one line, with its newline. */
void valid_line_append(struct buffer *lines, const struct valid_stamp *stamp, struct bytes input);

/* Replaces input with that of a line that valid_line_append wrote. False for any other text. */
bool valid_line_parse(struct bytes line, struct buffer *input);

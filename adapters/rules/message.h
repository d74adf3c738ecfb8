/* message.h: find the line of a response that holds the error, and hide what varies in it. */
#pragma once
#include "adapters/rules/pattern.h"
#include "base/observation.h"

/* What the input's path becomes, since it differs between campaigns. */
#define MESSAGE_PATH_MASK "<input>"

/* The parts of a response that a rule can look at. */
enum source {
	SOURCE_STDOUT,
	SOURCE_STDERR,
	SOURCE_MESSAGE,
	SOURCE_COUNT,
};

struct message_format {
	enum source stream; /* the other stream serves if this one has no message */
	bool is_absent;     /* the output holds no message, only an echo or results */
	bool last_line;
	struct pattern *filter; /* or NULL */
	struct pattern_list noise;
};

static inline struct bytes message_stream(const struct observation *observation, enum source stream)
{
	return stream == SOURCE_STDOUT ? observation->out : observation->err;
}

/* Cuts the next line that is not blank off *rest, working from the end if the format says
 * so. The line is trimmed. False if there is none. */
bool message_next(const struct message_format *format, struct bytes *rest, struct bytes *line);

/* Finds the first or last line that the format's filter matches. */
bool message_find_filtered(const struct message_format *format, struct bytes output,
                           struct bytes *line);

/* The stream that holds the message. */
struct bytes message_output(const struct message_format *format,
                            const struct observation *observation);

/* Replaces the contents of masked with text, less the input's path (which may be NULL) and the
 * noise. */
void message_mask(const struct message_format *format, const char *input_path, struct bytes text,
                  struct buffer *masked);

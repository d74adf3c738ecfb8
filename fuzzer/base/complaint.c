#include "base/complaint.h"

#include <strings.h>

#include "base/ascii.h"

#define PHRASES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool holds_any(struct bytes text, const char *const *phrases)
{
	for (; *phrases; phrases++)
		for (size_t at = 0, size = strlen(*phrases); at + size <= text.size; at++)
			if (strncasecmp((const char *)text.data + at, *phrases, size) == 0)
				return true;
	return false;
}

bool text_blames_syntax(struct bytes text)
{
	return holds_any(text,
	                 PHRASES("syntax", "parse error", "expect", "unterminated", "unclosed",
	                         "end of ", "end-of-", "EOF", "premature", "truncated", "malformed",
	                         "unknown", "unrecogni", "trailing")) &&
	       !holds_any(text, PHRASES("syntax is ok", "syntax ok"));
}

bool text_complains(struct bytes text)
{
	return text_blames_syntax(text) ||
	       holds_any(text,
	                 PHRASES("error", "fail", "invalid", "illegal", "cannot", "can't",
	                         "could not", "couldn't", "unable", "bad ", "corrupt", "wrong",
	                         "missing", "unsupported", "not a ", "not valid", "reject"));
}

bool text_names_a_place(struct bytes text)
{
	const size_t lead_bytes = strlen("position ");
	for (size_t at = 2; at < text.size; at++) {
		uint8_t before = text.data[at - 1];
		if (!is_digit(text.data[at]))
			continue;
		/* A time of day has digits on both sides of its colons. */
		if (before == ':' && !is_digit(text.data[at - 2]))
			return true;
		if (before == ' ' && holds_any(bytes_slice(text, at - size_min(at, lead_bytes), at),
		                               PHRASES("line ", "column ", "offset ", "position ")))
			return true;
	}
	return false;
}

bool text_tells_of_denial(struct bytes text)
{
	return holds_any(text, PHRASES("denied", "operation not permitted", "EACCES", "EPERM"));
}

bool text_tells_of_no_memory(struct bytes text)
{
	return holds_any(text, PHRASES("out of memory", "cannot allocate", "not enough memory",
	                               "bad_alloc", "MemoryError", "allocation fail",
	                               "memory exhausted", "failed to map segment"));
}

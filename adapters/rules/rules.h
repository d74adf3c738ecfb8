/* rules.h: the inside of an adapter, for the files under adapters/. docs/adapters.md has the
 * meaning of each field, under the key of the same name. */
#pragma once
#include "adapters/rules/message.h"
#include "adapters/rules/pattern.h"
#include "adapters/rules/position.h"

#define ADAPTER_FORMAT 1
#define ADAPTER_MAX_BYTES ((size_t)4 << 20)
#define ADAPTER_MAX_RULES 256
#define ADAPTER_MAX_JUNK 8
#define ADAPTER_MAX_PADDING 131072
#define STATUS_COUNT 256

enum outcome {
	OUTCOME_COMPLETE,
	OUTCOME_INCOMPLETE,
	OUTCOME_INCORRECT,
	OUTCOME_REJECTED, /* incomplete or incorrect: the adapter's test decides */
	OUTCOME_CRASH,
};

enum rejection_test {
	TEST_POSITION, /* incomplete unless the error lies before the end */
	TEST_JUNK,     /* incorrect if appended junk leaves the error as it was */
	TEST_READING,  /* incomplete if the target asked for more input */
	TEST_NONE,     /* always incomplete */
};

struct rule {
	enum outcome outcome;
	bool excludes_status[STATUS_COUNT];
	bool needs_silence[SOURCE_MESSAGE];
	struct pattern *patterns[SOURCE_COUNT]; /* NULL matches anything */
	struct pattern *vetoes[SOURCE_COUNT];   /* these must not match */
	struct position_format position;
};

struct adapter {
	struct buffer source; /* the rule file, without what was learned */
	struct buffer prefix;
	struct buffer suffix;
	struct bytes_list tokens;
	struct message_format message;
	struct pattern_list expected;
	enum rejection_test test;
	struct bytes_list junk;
	bool long_junk;
	bool accepts_waiting;
	uint32_t padding;
	struct rule *rules;
	size_t rule_count;
	struct shapes *shapes; /* the messages seen so far, and what is known of each */
};

/* Reads a rule file's text. An error starts with origin and the line's number. */
struct adapter *adapter_parse(struct bytes text, const char *origin, struct error *err);

#include "campaign/status.h"

#include <bsd/string.h>

#include "base/escape.h"
#include "campaign/text.h"

enum {
	STALE_AFTER_SECONDS = 300
};

void recent_lines_add(struct recent_lines *recent, struct bytes line)
{
	struct buffer text = { 0 };
	escape_for_display(&text, line, STATUS_LINE_BYTES);
	strlcpy(recent->lines[recent->total++ % STATUS_RECENT], buffer_string(&text),
	        STATUS_LINE_BYTES);
	buffer_finish(&text);
}

const char *recent_lines_at(const struct recent_lines *recent, size_t age)
{
	if (age >= size_min(recent->total, STATUS_RECENT))
		return NULL;
	return recent->lines[(recent->total - 1 - age) % STATUS_RECENT];
}

bool status_has_blocks(const struct status *status)
{
	return status->stats.blocks_any > 0 && !status->blocks_are_old;
}

static void explain_no_valid_input(const struct status *status, struct buffer *text)
{
	const struct stats *stats = &status->stats;
	if (stats->total_timeouts > stats->execs_done / 2)
		buffer_append_format(text,
		                     "most runs time out. Raise -t, and check that the target "
		                     "does not wait for a terminal or a server");
	else if (stats->execs_done < STATUS_TELLING_RUNS || status->inference_cut_short)
		buffer_append_format(text, "the search has hardly begun. Allow more time or runs");
	else if (stats->total_crashes > stats->execs_done / 2)
		buffer_append_format(text,
		                     "the target crashes on most inputs. If it does not when run "
		                     "by hand, try -m none, --allow-writes or --allow-network");
	else if (status->makes_headway)
		buffer_append_format(
			text, "the target takes some beginnings, but no whole input yet. Allow "
			      "more time or a higher --max-len, or help with -i, -x or --prefix");
	else if (!status->responses_vary && status->first_response[0])
		buffer_append_format(
			text,
			"the target rejects everything alike, with %s. Check its command "
			"by hand (does it need @@ for a file name?), or give valid "
			"samples with -i",
			status->first_response);
	else if (status->feedback_advice[0])
		buffer_append_format(text, "%s", status->feedback_advice);
	else
		buffer_append_format(
			text,
			"the target has rejected every input, the first with %s. Check the adapter "
			"with "
			"`bfuzz check` on a valid file, or help with -i, -x or --prefix",
			status->first_response);
}

bool status_diagnose(const struct status *status, struct buffer *text)
{
	const struct stats *stats = &status->stats;
	if (stats->valid_inputs == 0) {
		explain_no_valid_input(status, text);
		return true;
	}
	uint64_t since = size_max(stats->last_find, stats->start_time);
	if (stats->last_update < since + STALE_AFTER_SECONDS)
		return false;
	buffer_append_format(text,
	                     "the queue has not grown for %s. The search has what it can reach: "
	                     "hand the queue to afl-fuzz, or widen it with -i, -x or --max-len",
	                     text_of_duration(stats->last_update - since).text);
	return true;
}

bool status_seconds_left(const struct status *status, uint64_t *seconds)
{
	const struct limits *limits = &status->limits;
	*seconds = UINT64_MAX;
	if (limits->seconds)
		*seconds = limits->seconds -
		           size_min(limits->seconds, status->elapsed_us / US_PER_SECOND);
	if (limits->execs && status->stats.recent_execs_per_sec >= 1) {
		uint64_t execs = limits->execs - size_min(limits->execs, status->execs);
		*seconds = size_min(*seconds, execs / (uint64_t)status->stats.recent_execs_per_sec);
	}
	return *seconds != UINT64_MAX;
}

#include "campaign/ui/status.h"

#include <bsd/string.h>

#include "base/escape.h"
#include "base/text.h"

enum {
	STALE_AFTER_SECONDS = 300,
	TELLING_REJECTED_INPUTS = 6,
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

static void quote_furthest(const struct status *status, struct buffer *text)
{
	const struct response_row *furthest = response_table_furthest(&status->responses);
	if (furthest) {
		buffer_append_format(text, "the furthest inputs, such as `%s`, get ",
		                     furthest->example);
		response_row_print(furthest, text);
		buffer_append_format(text, ". ");
	} else if (status->first_response[0]) {
		buffer_append_format(text, "the first input got %s. ", status->first_response);
	}
}

static void explain_rejections(const struct status *status, struct buffer *text)
{
	const char *advice = status->responses.advice;
	/* A silent target shows by its blocks that it tells inputs apart. */
	bool gets_deeper = status->stats.rejected_count >= TELLING_REJECTED_INPUTS;
	if (!status->responses_vary && status->first_response[0] && !gets_deeper) {
		buffer_append_format(
			text, "the target rejects everything alike, with %s. %s",
			status->first_response,
			advice[0] ? advice
				  : "Check its command by hand (does it need @@ for a file "
				    "name?), or give valid samples with -i");
		return;
	}
	quote_furthest(status, text);
	if (advice[0])
		buffer_append_format(text, "%s", advice);
	else if (status->makes_headway || (gets_deeper && !status->responses_vary))
		buffer_append_format(text,
		                     "The target takes some beginnings, but no whole input yet. "
		                     "Help with -i, -x or --prefix, or allow more time or a "
		                     "higher --max-len");
	else if (status->feedback_advice[0])
		buffer_append_format(text, "%s", status->feedback_advice);
	else
		buffer_append_format(text,
		                     "The target has rejected every input. Check the adapter with "
		                     "`bfuzz check --response` on a valid file, or help with -i, "
		                     "-x or --prefix");
}

static bool has_hardly_begun(const struct status *status)
{
	/* Inference makes many runs before the first input is judged. */
	bool is_unjudged = status->responses_vary && status->responses.count == 0;
	return !status->responses.advice[0] && (status->stats.execs_done < STATUS_TELLING_RUNS ||
	                                        status->inference_cut_short || is_unjudged);
}

static void explain_no_valid_input(const struct status *status, struct buffer *text)
{
	const struct stats *stats = &status->stats;
	if (stats->total_timeouts > stats->execs_done / 2) {
		buffer_append_format(text,
		                     "most runs time out. Raise -t, and check that the target "
		                     "does not wait for a terminal or a server");
	} else if (has_hardly_begun(status)) {
		buffer_append_format(text, "the search has hardly begun. Allow more time or runs");
		if (status->first_response[0])
			buffer_append_format(text, ". The first input got %s",
			                     status->first_response);
	} else if (stats->total_crashes > stats->execs_done / 2) {
		buffer_append_format(text,
		                     "the target crashes on most inputs. If it does not when run "
		                     "by hand, try -m none, --allow-writes or --allow-network");
	} else {
		explain_rejections(status, text);
	}
}

bool status_is_patient(const struct status *status)
{
	const struct response_row *furthest = response_table_furthest(&status->responses);
	bool has_accepted = furthest && strcmp(furthest->verdict, "accepted") == 0;
	/* Valid inputs count only once a fresh process has agreed. */
	return status->elapsed_us <
	               STATUS_PATIENCE_US / (status->responses.is_advice_firm ? 2 : 1) ||
	       (status->stats.valid_inputs == 0 && (has_accepted || status->expects_valid));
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

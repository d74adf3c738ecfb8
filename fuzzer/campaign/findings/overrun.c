#include "campaign/findings/overrun.h"

#include "base/clock.h"

enum {
	/* No shorter stretch overruns much. */
	STRETCH_BYTES = 8,
	MAX_STRETCHES = 16,
	/* What fills the buffer may be a list, or a row of escapes. */
	MAX_UNIT_BYTES = 4,
	/* Enough to pass the saved registers, and too little to meet most other limits. */
	MORE_UNITS = 64,
};

struct overrun_probe {
	struct oracle *oracle;
	struct bytes input;
	size_t start; /* of the stretch */
	size_t unit_bytes;
	struct buffer tried;
	struct outcome outcome; /* of that */
};

/* Fills the stretch with repeats of its first unit, and has more of them besides. */
static bool crashes_with_more(struct overrun_probe *probe, size_t units)
{
	struct bytes input = probe->input;
	struct buffer *tried = &probe->tried;
	tried->size = 0;
	buffer_append(tried, bytes_slice(input, 0, probe->start));
	for (size_t i = 0; i < STRETCH_BYTES + units * probe->unit_bytes; i++)
		buffer_append_byte(tried, input.data[probe->start + i % probe->unit_bytes]);
	buffer_append(tried, bytes_slice(input, probe->start + STRETCH_BYTES, input.size));
	return tried->size <= RUN_MAX_INPUT_BYTES &&
	       reproduce(probe->oracle, buffer_view(tried), NULL, &probe->outcome, NULL) &&
	       probe->outcome.end == RUN_SIGNALED;
}

static bool is_overrun(struct overrun_probe *probe, const struct outcome *crash)
{
	/* The stretch may be a keyword that leads to another bug. */
	if (!crashes_with_more(probe, 0))
		return false;
	/* Or any long text may: that bug uses no spoilt pointer, and stays as the text grows. */
	if (!crash->is_wild && crashes_with_more(probe, 1) &&
	    outcomes_agree(&probe->outcome, crash))
		return false;
	return crashes_with_more(probe, MORE_UNITS) &&
	       cause_names_smashed_function(&probe->outcome.cause);
}

static bool find_overrun(struct overrun_probe *probe, const struct outcome *crash,
                         uint64_t deadline_us)
{
	size_t size = probe->input.size, step = size_max(STRETCH_BYTES / 2, size / MAX_STRETCHES);
	for (probe->unit_bytes = 1; probe->unit_bytes <= MAX_UNIT_BYTES; probe->unit_bytes++)
		for (probe->start = 0; probe->start + STRETCH_BYTES <= size; probe->start += step)
			if (clock_now_us() < deadline_us && is_overrun(probe, crash))
				return true;
	return false;
}

bool overrun_lengthen(struct oracle *oracle, struct buffer *input, const struct outcome *crash,
                      uint64_t deadline_us, struct cause *smashed)
{
	struct overrun_probe probe = { .oracle = oracle, .input = buffer_view(input) };
	bool found = !crash->is_reported && find_overrun(&probe, crash, deadline_us) &&
	             !outcomes_agree(&probe.outcome, crash);
	if (found) {
		*smashed = probe.outcome.cause;
		input->size = 0;
		buffer_append(input, buffer_view(&probe.tried));
	}
	buffer_finish(&probe.tried);
	return found;
}

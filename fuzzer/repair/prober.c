#include "repair/prober.h"

#include "repair/pieces.h"

#define MAX_EXPECTED 16

void prober_finish(struct prober *prober)
{
	buffer_finish(&prober->inputs);
	bytes_list_finish(&prober->expected);
}

void probe_write(struct probe probe, struct bytes text, struct buffer *out)
{
	buffer_append(out, bytes_slice(text, 0, probe.edit.start));
	buffer_append(out, probe.edit.text);
	buffer_append(out, bytes_slice(text, probe.edit.end, probe.limit));
}

static void validate(struct prober *prober, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	const struct validator *validator = &prober->validator;
	prober->questions += count;
	if (count > 0 && !prober->stopped)
		prober->stopped = !validator->validate(validator->context, inputs, count, verdicts);
	for (size_t i = 0; i < count; i++) {
		if (prober->stopped)
			verdicts[i] = (struct verdict){ .kind = VERDICT_INCORRECT,
				                        .index = VERDICT_NO_INDEX };
		if (verdicts[i].kind != VERDICT_INCOMPLETE)
			continue;
		prober->has_seen_incomplete = true;
		if (prober->expected.count < MAX_EXPECTED)
			pieces_add_expected(&prober->expected, verdicts[i]);
	}
}

void prober_ask(struct prober *prober, struct bytes text, const struct probe *probes, size_t count,
                struct verdict *verdicts)
{
	size_t ends[PROBER_BATCH + 1] = { 0 };
	struct bytes inputs[PROBER_BATCH] = { 0 };
	prober->inputs.size = 0;
	for (size_t i = 0; i < count; i++) {
		probe_write(probes[i], text, &prober->inputs);
		ends[i + 1] = prober->inputs.size;
	}
	for (size_t i = 0; i < count; i++)
		inputs[i] = bytes_slice(buffer_view(&prober->inputs), ends[i], ends[i + 1]);
	validate(prober, inputs, count, verdicts);
}

struct verdict prober_ask_one(struct prober *prober, struct bytes text)
{
	struct verdict verdict;
	validate(prober, &text, 1, &verdict);
	return verdict;
}

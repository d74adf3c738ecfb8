#include "adapters/judge/batch.h"

#include "adapters/rules/rules.h"

#define FULL_BYTES ((size_t)1 << 20)

void batch_clear(struct batch *batch)
{
	batch->count = 0;
	batch->text.size = 0;
}

bool batch_is_full(const struct batch *batch)
{
	return batch->count == RUN_MAX_BATCH || batch->text.size >= FULL_BYTES;
}

void batch_add(struct batch *batch, struct bytes input, struct bytes addition)
{
	const struct adapter *adapter = batch->adapter;
	if (adapter->prefix.size + addition.size + adapter->suffix.size == 0) {
		batch->runs[batch->count++] = input;
		return;
	}
	size_t start = batch->text.size;
	buffer_append(&batch->text, buffer_view(&adapter->prefix));
	buffer_append(&batch->text, input);
	buffer_append(&batch->text, addition);
	buffer_append(&batch->text, buffer_view(&adapter->suffix));
	/* The text may still move, so batch_run fills in the address. */
	batch->runs[batch->count++] = (struct bytes){ NULL, batch->text.size - start };
}

bool batch_run(struct batch *batch, enum run_mode mode)
{
	for (size_t i = 0, start = 0; start < batch->text.size; i++) {
		if (batch->runs[i].data)
			continue;
		batch->runs[i].data = batch->text.data + start;
		start += batch->runs[i].size;
	}
	return batch->count == 0 || batch->runner.run(batch->runner.context, batch->runs,
	                                              batch->count, mode, batch->observations);
}

void batch_finish(struct batch *batch)
{
	buffer_finish(&batch->text);
}

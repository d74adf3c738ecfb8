#include "adapters/judge/run_list.h"

#include "adapters/rules/rules.h"

#define FULL_BYTES ((size_t)1 << 20)

void run_list_clear(struct run_list *list)
{
	list->count = 0;
	list->text.size = 0;
}

bool run_list_is_full(const struct run_list *list)
{
	return list->count == RUN_MAX_BATCH || list->text.size >= FULL_BYTES;
}

void run_list_add(struct run_list *list, struct bytes input, struct bytes addition)
{
	const struct adapter *adapter = list->adapter;
	if (adapter->prefix.size + addition.size + adapter->suffix.size == 0) {
		list->runs[list->count++] = input;
		return;
	}
	size_t start = list->text.size;
	buffer_append(&list->text, buffer_view(&adapter->prefix));
	buffer_append(&list->text, input);
	buffer_append(&list->text, addition);
	buffer_append(&list->text, buffer_view(&adapter->suffix));
	/* The text may still move, so run_list_run fills in the address. */
	list->runs[list->count++] = (struct bytes){ NULL, list->text.size - start };
}

bool run_list_run(struct run_list *list, enum run_mode mode)
{
	for (size_t i = 0, start = 0; start < list->text.size; i++) {
		if (list->runs[i].data)
			continue;
		list->runs[i].data = list->text.data + start;
		start += list->runs[i].size;
	}
	return list->count == 0 || list->runner.run(list->runner.context, list->runs, list->count,
	                                            mode, list->observations);
}

void run_list_finish(struct run_list *list)
{
	buffer_finish(&list->text);
}

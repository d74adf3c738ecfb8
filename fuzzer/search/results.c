#include "search/results.h"

#include <stdlib.h>

#include "base/alloc.h"

static struct bytes copy(struct stage_results *results, struct bytes text)
{
	if (text.size == 0)
		return NO_BYTES;
	bytes_list_add(&results->texts, text);
	return results->texts.items[results->texts.count - 1];
}

void results_add(struct stage_results *results, struct stage_result result)
{
	result.text = copy(results, result.text);
	result.rest = copy(results, result.rest);
	results->items = alloc_reserve(results->items, &results->capacity, results->count + 1,
	                               sizeof result);
	results->items[results->count++] = result;
}

void results_finish(struct stage_results *results)
{
	free(results->items);
	bytes_list_finish(&results->texts);
	*results = (struct stage_results){ 0 };
}

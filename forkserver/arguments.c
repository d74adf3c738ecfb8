#include "forkserver/arguments.h"

#include "forkserver/placeholder.h"
#include "forkserver/shim.h"

static char **slot;
static const char *pattern;
static size_t placeholder_at;

void arguments_find_placeholder(int argc, char **argv)
{
	for (int i = argc - 1; i > 0 && !slot; i--) {
		const char *placeholder = placeholder_in(argv[i]);
		if (placeholder) {
			slot = &argv[i];
			pattern = argv[i];
			placeholder_at = (size_t)(placeholder - pattern);
		}
	}
}

void arguments_deliver(const struct shim_run *run)
{
	static char text[SHIM_MAX_ARGUMENT_BYTES];
	if (!slot)
		return;
	const char *rest = pattern + placeholder_at + 2;
	memcpy(text, pattern, placeholder_at);
	memcpy(text + placeholder_at, shim_shared->inputs + run->input.offset, run->input.size);
	memcpy(text + placeholder_at + run->input.size, rest, strlen(rest) + 1);
	*slot = text;
}

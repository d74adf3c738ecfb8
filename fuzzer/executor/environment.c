#include "executor/environment.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "forkserver/protocol.h"

static void add_owned(struct bytes_list *entries, char *entry)
{
	bytes_list_add(entries, bytes_of_string(entry));
	free(entry);
}

/* `name` ends in "=". Gives entries->count if it is not set. */
static size_t find(const struct bytes_list *entries, const char *name)
{
	size_t index = 0;
	while (index < entries->count &&
	       strncmp((const char *)entries->items[index].data, name, strlen(name)) != 0)
		index++;
	return index;
}

static const char *value_of(const struct bytes_list *entries, const char *name)
{
	size_t index = find(entries, name);
	return index < entries->count ? (const char *)entries->items[index].data + strlen(name)
	                              : "";
}

static void set(struct bytes_list *entries, const char *name, const char *first, const char *rest)
{
	size_t index = find(entries, name);
	add_owned(entries, alloc_format("%s%s%s%s", name, first, *rest ? ":" : "", rest));
	if (index + 1 == entries->count)
		return;
	free((void *)entries->items[index].data);
	entries->items[index] = entries->items[--entries->count];
}

static void put_first(struct bytes_list *entries, const char *name, const char *item)
{
	set(entries, name, item, value_of(entries, name));
}

static void add_guard(struct bytes_list *entries, const struct run_setting *setting,
                      const char *path)
{
	/* LD_PRELOAD cannot hold a path with a space, but the search path can. */
	if (strchr(path, ' ')) {
		char *folder = alloc_format("%.*s", (int)(strrchr(path, '/') - path), path);
		put_first(entries, "LD_LIBRARY_PATH=", folder);
		free(folder);
		path = GUARD_LIBRARY_NAME;
	}
	put_first(entries, "LD_PRELOAD=", path);
	set(entries, GUARD_ENV_LAYOUT "=", guard_layout_name(setting->guard), "");
	if (setting->is_hasty)
		set(entries, GUARD_ENV_QUICK "=", "1", "");
}

void environment_build(const struct bytes_list *plain, const struct run_setting *setting,
                       const char *guard_path, struct bytes_list *entries)
{
	for (size_t i = 0; i < plain->count; i++)
		if (i >= EXECUTOR_OMITTABLE_VARIABLES || !setting->omits_variable[i])
			bytes_list_add(entries, plain->items[i]);
	if (setting->guard != GUARD_OFF)
		add_guard(entries, setting, guard_path);
	if (setting->asks_for_backtrace)
		set(entries, "RUST_BACKTRACE=", "1", "");
}

void environment_add_shim(struct bytes_list *entries)
{
	char *preload = alloc_format(SHIM_ENV_PRELOAD ":%s", value_of(entries, "LD_PRELOAD="));
	bytes_list_add(entries, bytes_of_string(SHIM_ENV_ACTIVE));
	bytes_list_add(entries, bytes_of_string(SHIM_ENV_BIND_NOW));
	add_owned(entries, preload);
}

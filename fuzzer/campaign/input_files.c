#include "campaign/input_files.h"

#include <sys/stat.h>

#include "base/observation.h"
#include "campaign/instance.h"
#include "campaign/queue.h"
#include "campaign/stats.h"

static bool is_instance_of_any_fuzzer(const char *folder)
{
	return path_is_folder(path_join(folder, QUEUE_NAME).text) &&
	       (path_exists(path_join(folder, INSTANCE_SETUP_NAME).text) ||
	        path_exists(path_join(folder, STATS_NAME).text));
}

static bool add_instance(struct input_files *inputs, const char *folder, struct error *err)
{
	struct path adapter = path_join(folder, INSTANCE_ADAPTER_NAME);
	struct path rejected = path_join(folder, REJECTED_NAME);
	if (!inputs->adapter.text[0] && path_exists(adapter.text))
		inputs->adapter = adapter;
	return folder_find_files(path_join(folder, QUEUE_NAME).text, &inputs->paths, err) &&
	       (!path_exists(rejected.text) ||
	        folder_find_files(rejected.text, &inputs->paths, err));
}

static bool add_folder(struct input_files *inputs, const char *folder, struct error *err)
{
	if (is_instance_of_any_fuzzer(folder))
		return add_instance(inputs, folder, err);
	struct bytes_list names = { 0 };
	bool is_output = false;
	bool ok = folder_list(folder, &names, err);
	for (size_t i = 0; ok && i < names.count; i++) {
		struct path inner = path_join(folder, (const char *)names.items[i].data);
		if (is_instance_of_any_fuzzer(inner.text)) {
			is_output = true;
			ok = add_instance(inputs, inner.text, err);
		}
	}
	bytes_list_finish(&names);
	return ok && (is_output || folder_find_files(folder, &inputs->paths, err));
}

static bool check_size(const char *path, struct error *err)
{
	struct stat info;
	if (stat(path, &info) < 0)
		return fail_errno(err, "cannot read %s", path);
	return (size_t)info.st_size <= RUN_MAX_INPUT_BYTES ||
	       fail(err, "%s is over the limit of %zu bytes for an input. Leave it out", path,
	            RUN_MAX_INPUT_BYTES);
}

bool input_files_add(struct input_files *inputs, const char *path, struct error *err)
{
	struct stat info;
	size_t first = inputs->paths.count;
	if (stat(path, &info) < 0)
		return fail_errno(err, "cannot read %s", path);
	if (S_ISREG(info.st_mode))
		bytes_list_add(&inputs->paths, bytes_of_string(path));
	else if (!S_ISDIR(info.st_mode))
		return fail(err, "%s is neither a regular file nor a folder", path);
	else if (!add_folder(inputs, path, err))
		return false;

	for (size_t i = first; i < inputs->paths.count; i++)
		if (!check_size((const char *)inputs->paths.items[i].data, err))
			return false;
	return true;
}

void input_files_finish(struct input_files *inputs)
{
	bytes_list_finish(&inputs->paths);
}

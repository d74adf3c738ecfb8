#include "campaign/store/input_files.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/observation.h"
#include "campaign/store/instance.h"
#include "campaign/store/queue.h"
#include "campaign/store/stats.h"

static bool is_instance_of_any_fuzzer(const char *folder)
{
	return path_is_folder(path_join(folder, QUEUE_NAME).text) &&
	       (path_exists(path_join(folder, INSTANCE_SETUP_NAME).text) ||
	        path_exists(path_join(folder, STATS_NAME).text));
}

static const char *const finding_folders[] = { "crashes", "hangs" };

static void take_adapter(struct input_files *inputs, const char *instance)
{
	struct path adapter = path_join(instance, INSTANCE_ADAPTER_NAME);
	if (!inputs->adapter.text[0] && path_holds_text(adapter.text))
		inputs->adapter = adapter;
}

static bool add_if_there(struct input_files *inputs, const char *instance, const char *name,
                         struct error *err)
{
	struct path folder = path_join(instance, name);
	return !path_exists(folder.text) || folder_find_files(folder.text, &inputs->paths, err);
}

static bool add_instance(struct input_files *inputs, const char *folder, struct error *err)
{
	take_adapter(inputs, folder);
	for (size_t i = 0; inputs->with_findings && i < COUNT_OF(finding_folders); i++)
		if (!add_if_there(inputs, folder, finding_folders[i], err))
			return false;
	return add_if_there(inputs, folder, QUEUE_NAME, err) &&
	       add_if_there(inputs, folder, REJECTED_NAME, err);
}

void input_files_trace_finding(struct input_files *inputs, const char *file)
{
	char path[PATH_MAX];
	if (!realpath(file, path))
		return;
	*strrchr(path, '/') = '\0';
	char *slash = strrchr(path, '/');
	if (!slash)
		return;
	*slash = '\0';
	for (size_t i = 0; i < COUNT_OF(finding_folders); i++)
		if (strcmp(slash + 1, finding_folders[i]) == 0 && is_instance_of_any_fuzzer(path))
			take_adapter(inputs, path);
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

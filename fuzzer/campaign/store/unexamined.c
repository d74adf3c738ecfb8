#include "campaign/store/unexamined.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/observation.h"

static const char *const prefixes[SUSPICIONS] = { "crash-", "slow-" };

static struct path name_of(enum suspicion suspicion, struct bytes input)
{
	struct path name;
	snprintf(name.text, sizeof name.text, UNEXAMINED_NAME "/%s%016" PRIx64, prefixes[suspicion],
	         bytes_hash(input, 0));
	return name;
}

bool unexamined_read(const char *instance, enum suspicion suspicion, struct bytes_list *inputs,
                     struct error *err)
{
	struct path folder = path_join(instance, UNEXAMINED_NAME);
	struct bytes_list names = { 0 };
	struct buffer input = { 0 };
	bool ok = !path_exists(folder.text) || folder_list(folder.text, &names, err);
	for (size_t i = 0; ok && i < names.count; i++) {
		const char *name = (const char *)names.items[i].data;
		if (strncmp(name, prefixes[suspicion], strlen(prefixes[suspicion])) != 0)
			continue;
		ok = file_read(path_join(folder.text, name).text, RUN_MAX_INPUT_BYTES, &input, err);
		bytes_list_add(inputs, buffer_view(&input));
	}
	buffer_finish(&input);
	bytes_list_finish(&names);
	return ok;
}

bool unexamined_init(struct unexamined *unexamined, const char *instance, struct error *err)
{
	bool ok = true;
	*unexamined = (struct unexamined){ .instance = instance };
	for (enum suspicion suspicion = 0; ok && suspicion < SUSPICIONS; suspicion++) {
		struct bytes_list inputs = { 0 };
		ok = unexamined_read(instance, suspicion, &inputs, err);
		unexamined->counts[suspicion] = inputs.count;
		bytes_list_finish(&inputs);
	}
	return ok;
}

bool unexamined_add(struct unexamined *unexamined, enum suspicion suspicion, struct bytes input,
                    struct error *err)
{
	const char *instance = unexamined->instance;
	struct path name = name_of(suspicion, input);
	if (unexamined->counts[suspicion] >= UNEXAMINED_MAX_FILES ||
	    path_exists(path_join(instance, name.text).text))
		return true;
	bool ok = folder_make(path_join(instance, UNEXAMINED_NAME).text, err) &&
	          folder_put(instance, name.text, input, err);
	unexamined->counts[suspicion] += ok;
	return ok;
}

void unexamined_remove(struct unexamined *unexamined, enum suspicion suspicion, struct bytes input)
{
	if (unexamined->counts[suspicion] > 0 &&
	    unlink(path_join(unexamined->instance, name_of(suspicion, input).text).text) == 0)
		unexamined->counts[suspicion]--;
}

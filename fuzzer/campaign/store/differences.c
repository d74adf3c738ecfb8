#include "campaign/store/differences.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/observation.h"
#include "base/text.h"
#include "campaign/store/stats.h"

enum {
	MAX_NOTE_BYTES = 1 << 20,
	MAX_SHOWN = 30,
	MAX_SHOWN_BYTES = 60,
};

static struct path note_path(size_t id)
{
	struct path path;
	snprintf(path.text, sizeof path.text, "findings/difference-%06zu.txt", id);
	return path;
}

static void add_item(struct differences *differences, size_t id, struct bytes name,
                     struct bytes input, struct bytes note)
{
	struct bytes value = { 0 };
	stats_find_value(note, "cause", &value);
	char *cause = text_printable_copy(value);
	bytes_list_add(&differences->names, name);
	bytes_list_add(&differences->inputs, input);
	bytes_list_add(&differences->all, input);
	bytes_list_add(&differences->causes, bytes_of_string(cause));
	differences->next_id = size_max(differences->next_id, id + 1);
	free(cause);
}

static bool read_note(const char *instance, struct bytes name, size_t *id, struct buffer *note,
                      struct error *err)
{
	queue_name_id((const char *)name.data, id);
	struct path path = path_join(instance, note_path(*id).text);
	note->size = 0;
	return !path_exists(path.text) || file_read(path.text, MAX_NOTE_BYTES, note, err);
}

/* Writes nothing. */
static bool load(struct differences *differences, const char *instance, struct error *err)
{
	*differences = (struct differences){ .instance = instance };
	struct queue files = { 0 }, similar = { 0 };
	struct buffer input = { 0 }, note = { 0 };
	bool ok = queue_init_listing(&files, instance, DIFFERENCES_NAME, err) &&
	          queue_init_listing(&similar, instance, SIMILAR_NAME, err);
	for (size_t i = 0, id = 0; ok && i < files.names.count; i++) {
		ok = queue_read(&files, i, &input, err) &&
		     read_note(instance, files.names.items[i], &id, &note, err);
		add_item(differences, id, files.names.items[i], buffer_view(&input),
		         buffer_view(&note));
	}
	for (size_t i = 0; ok && i < similar.names.count; i++) {
		ok = queue_read(&similar, i, &input, err);
		bytes_list_add(&differences->all, buffer_view(&input));
	}
	buffer_finish(&input);
	buffer_finish(&note);
	queue_finish(&files);
	queue_finish(&similar);
	return ok;
}

bool differences_init(struct differences *differences, const char *instance, struct error *err)
{
	return load(differences, instance, err) &&
	       folder_make(path_join(instance, DIFFERENCES_NAME).text, err) &&
	       queue_init(&differences->similar, instance, SIMILAR_NAME, err);
}

void differences_finish(struct differences *differences)
{
	bytes_list_finish(&differences->names);
	bytes_list_finish(&differences->inputs);
	bytes_list_finish(&differences->causes);
	bytes_list_finish(&differences->all);
	queue_finish(&differences->similar);
}

bool differences_add(struct differences *differences, struct bytes input, const char *fields,
                     const char *cause, const char *details, struct error *err)
{
	size_t id = differences->next_id;
	char name[NAME_MAX + 1];
	snprintf(name, sizeof name, "id:%06zu,%s", id, fields);
	struct path path = path_join(DIFFERENCES_NAME, name);
	struct buffer note = { 0 };
	buffer_append_format(&note, "cause     : %s\ninput     : %s\n%s", cause, path.text,
	                     details);
	/* The note goes first: without its input it counts for nothing, and is written over. */
	bool ok = folder_put(differences->instance, note_path(id).text, buffer_view(&note), err) &&
	          folder_put(differences->instance, path.text, input, err);
	if (ok)
		add_item(differences, id, bytes_of_string(name), input, buffer_view(&note));
	buffer_finish(&note);
	return ok;
}

bool differences_add_similar(struct differences *differences, struct bytes input,
                             const char *fields, struct error *err)
{
	bytes_list_add(&differences->all, input);
	return queue_add(&differences->similar, input, fields, err);
}

static bool list_holds(const struct bytes_list *list, size_t count, struct bytes item)
{
	for (size_t i = 0; i < count; i++)
		if (bytes_equal(list->items[i], item))
			return true;
	return false;
}

static bool merge_entry(struct differences *differences, const struct differences *source,
                        size_t index, struct error *err)
{
	struct buffer note = { 0 };
	size_t id = 0;
	const char *fields = strchr((const char *)source->names.items[index].data, ',');
	bool ok = read_note(source->instance, source->names.items[index], &id, &note, err);
	const char *details = strstr(buffer_string(&note), "\nfirst ");
	ok = ok && differences_add(differences, source->inputs.items[index],
	                           fields ? fields + 1 : "op:merge",
	                           (const char *)source->causes.items[index].data,
	                           details ? details + 1 : "", err);
	buffer_finish(&note);
	return ok;
}

bool differences_merge(struct differences *differences, const char *source, struct error *err)
{
	struct differences other;
	/* Entries of one source are known to differ, whatever their messages. */
	size_t earlier = differences->causes.count;
	bool ok = load(&other, source, err);
	for (size_t i = 0; ok && i < other.all.count; i++) {
		if (list_holds(&differences->all, differences->all.count, other.all.items[i]))
			continue;
		ok = i < other.inputs.count && !list_holds(&differences->causes, earlier,
		                                           other.causes.items[i])
		             ? merge_entry(differences, &other, i, err)
		             : differences_add_similar(differences, other.all.items[i], "op:merge",
		                                       err);
	}
	differences_finish(&other);
	return ok;
}

void differences_print(const struct differences *differences, struct buffer *text)
{
	size_t count = differences->names.count;
	buffer_append_format(text, "\nDifferences: %zu, in ", count);
	text_append_shell_word(text, path_join(differences->instance, DIFFERENCES_NAME "/").text);
	buffer_append_byte(text, '\n');
	for (size_t i = 0, id = 0; i < size_min(count, MAX_SHOWN); i++) {
		queue_name_id((const char *)differences->names.items[i].data, &id);
		buffer_append_format(text, "  %3zu  `", id);
		escape_for_display(text, differences->inputs.items[i], MAX_SHOWN_BYTES);
		buffer_append_format(text, "`  %s\n", differences->causes.items[i].data);
	}
	if (count > MAX_SHOWN)
		buffer_append_format(text, "  ... and %zu more\n", count - MAX_SHOWN);
	if (differences->similar.names.count)
		buffer_append_format(text, "  and %zu much like these, in " SIMILAR_NAME "/\n",
		                     differences->similar.names.count);
}

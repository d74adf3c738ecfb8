#include "campaign/store/findings.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/store/queue.h"
#include "campaign/store/stats.h"

enum {
	MAX_NOTE_BYTES = 1 << 20,
	/* More messages than this from one place are taken to hold echoes of the input. */
	MAX_MESSAGES_AT_A_PLACE = 8,
};

static const char *const kind_names[] = { "crash", "hang" };
static const char *const kind_folders[] = { "crashes", "hangs" };
/* Comes between the keys of a note and the target's output. */
static const char output_mark[] = "\n\n";

void finding_finish(struct finding *finding)
{
	free(finding->fields);
	free(finding->command);
	free(finding->output);
	buffer_finish(&finding->input);
	*finding = (struct finding){ 0 };
}

struct path finding_path(const struct finding *finding)
{
	struct path path;
	snprintf(path.text, sizeof path.text, "%s/id:%06zu,%s", kind_folders[finding->kind],
	         finding->id, finding->fields);
	return path;
}

static struct path note_path(const struct finding *finding)
{
	struct path path;
	snprintf(path.text, sizeof path.text, "findings/%s-%06zu.txt", kind_names[finding->kind],
	         finding->id);
	return path;
}

void finding_print_command(const struct finding *finding, const char *instance, struct buffer *text)
{
	char *absolute = realpath(instance, NULL);
	struct path input = path_join(absolute ? absolute : instance, finding_path(finding).text);
	buffer_append_format(text, "input=");
	text_append_shell_word(text, input.text);
	buffer_append_format(text, "; %s", finding->command);
	free(absolute);
}

static char *note_value(struct bytes note, const char *key)
{
	struct bytes value = { 0 };
	stats_find_value(note, key, &value);
	return text_printable_copy(value);
}

static void parse_note(struct finding *finding, struct bytes note)
{
	size_t mark_size = sizeof output_mark - 1;
	const uint8_t *mark =
		note.size ? memmem(note.data, note.size, output_mark, mark_size) : NULL;
	struct bytes keys = bytes_slice(note, 0, mark ? (size_t)(mark - note.data) : note.size);
	char *cause = note_value(keys, "cause");
	snprintf(finding->cause.text, sizeof finding->cause.text, "%s", cause);
	free(cause);
	struct bytes status = { 0 };
	stats_find_value(keys, "status", &status);
	finding->is_mended = bytes_equal(status, bytes_of_string("mended"));
	finding->command = note_value(keys, "command");
	finding->output = text_printable_copy(
		bytes_slice(note, size_min(keys.size + mark_size, note.size), note.size));
}

static struct finding *add_item(struct findings *findings, enum finding_kind kind, size_t id)
{
	findings->items = alloc_reserve(findings->items, &findings->capacity, findings->count + 1,
	                                sizeof *findings->items);
	struct finding *finding = &findings->items[findings->count++];
	*finding = (struct finding){ .kind = kind, .id = id };
	findings->of_kind[kind]++;
	findings->next_id[kind] = size_max(findings->next_id[kind], id + 1);
	return finding;
}

static bool load_one(struct findings *findings, enum finding_kind kind, const char *name,
                     struct error *err)
{
	size_t id;
	const char *comma = strchr(name, ',');
	if (!comma || !queue_name_id(name, &id))
		return true;
	struct finding *finding = add_item(findings, kind, id);
	finding->fields = text_printable_copy(bytes_of_string(comma + 1));

	struct path folder = path_join(findings->instance, kind_folders[kind]);
	struct path note_file = path_join(findings->instance, note_path(finding).text);
	struct buffer note = { 0 };
	bool ok = file_read(path_join(folder.text, name).text, RUN_MAX_INPUT_BYTES, &finding->input,
	                    err) &&
	          (!path_exists(note_file.text) ||
	           file_read(note_file.text, MAX_NOTE_BYTES, &note, err));
	parse_note(finding, buffer_view(&note));
	buffer_finish(&note);
	if (finding->is_mended && !findings->holds_mended) {
		finding_finish(&findings->items[--findings->count]);
		findings->of_kind[kind]--;
	}
	return ok;
}

static bool load_all(struct findings *findings, struct error *err)
{
	const char *instance = findings->instance;
	bool ok = true;
	for (enum finding_kind kind = 0; ok && kind < FINDING_KINDS; kind++) {
		struct path folder = path_join(instance, kind_folders[kind]);
		struct bytes_list names = { 0 };
		ok = !path_exists(folder.text) || folder_list(folder.text, &names, err);
		for (size_t i = 0; ok && i < names.count; i++)
			ok = load_one(findings, kind, (const char *)names.items[i].data, err);
		bytes_list_finish(&names);
	}
	return ok;
}

bool findings_init(struct findings *findings, const char *instance, struct error *err)
{
	*findings = (struct findings){ .instance = instance };
	return load_all(findings, err);
}

bool findings_init_with_mended(struct findings *findings, const char *instance, struct error *err)
{
	*findings = (struct findings){ .instance = instance, .holds_mended = true };
	return load_all(findings, err);
}

void findings_finish(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		finding_finish(&findings->items[i]);
	free(findings->items);
	*findings = (struct findings){ 0 };
}

bool findings_make_folders(const char *instance, struct error *err)
{
	return folder_make(path_join(instance, kind_folders[FINDING_CRASH]).text, err) &&
	       folder_make(path_join(instance, kind_folders[FINDING_HANG]).text, err) &&
	       folder_make(path_join(instance, "findings").text, err);
}

bool findings_hold(const struct findings *findings, const struct cause *cause)
{
	size_t at_its_place = 0;
	for (size_t i = 0; i < findings->count; i++) {
		const struct cause *saved = &findings->items[i].cause;
		if (cause_shares_place(saved, cause) &&
		    (cause_is_same(saved, cause) || ++at_its_place == MAX_MESSAGES_AT_A_PLACE))
			return true;
	}
	return false;
}

static void print_note(const struct finding *finding, const char *instance, struct buffer *note)
{
	if (finding->is_mended)
		buffer_append_format(note, "status    : mended\n");
	buffer_append_format(note, "cause     : %s\ninput     : %s\ncommand   : %s\nreproduce : ",
	                     finding->cause.text, finding_path(finding).text, finding->command);
	finding_print_command(finding, instance, note);
	buffer_append_format(note, "%s%s", output_mark, finding->output);
}

bool findings_add(struct findings *findings, const struct finding *finding, struct error *err)
{
	if (findings_hold(findings, &finding->cause) ||
	    findings->of_kind[finding->kind] >= FINDINGS_MAX_OF_A_KIND)
		return true;
	struct finding numbered = *finding;
	numbered.id = findings->next_id[finding->kind];

	/* The note goes first: without its input it counts for nothing, and is written over. */
	const char *instance = findings->instance;
	struct buffer note = { 0 };
	print_note(&numbered, instance, &note);
	bool ok = folder_put(instance, note_path(&numbered).text, buffer_view(&note), err) &&
	          folder_put(instance, finding_path(&numbered).text, buffer_view(&finding->input),
	                     err);
	if (ok) {
		struct finding *copy = add_item(findings, finding->kind, numbered.id);
		copy->fields = alloc_format("%s", finding->fields);
		buffer_append(&copy->input, buffer_view(&finding->input));
		parse_note(copy, buffer_view(&note));
	}
	buffer_finish(&note);
	return ok;
}

bool findings_revise(const struct findings *findings, const struct finding *finding,
                     const char *archive, struct error *err)
{
	const char *instance = findings->instance;
	struct path name = note_path(finding), path = path_join(instance, name.text);
	struct path kept = path_join(archive, strrchr(name.text, '/') + 1);
	struct buffer old = { 0 }, note = { 0 };
	print_note(finding, instance, &note);
	bool ok = !path_exists(path.text) || file_read(path.text, MAX_NOTE_BYTES, &old, err);
	if (ok && !bytes_equal(buffer_view(&old), buffer_view(&note)))
		ok = (path_exists(path_join(instance, kept.text).text) ||
		      folder_put(instance, kept.text, buffer_view(&old), err)) &&
		     folder_put(instance, name.text, buffer_view(&note), err);
	buffer_finish(&old);
	buffer_finish(&note);
	return ok;
}

#include "campaign/store/instance.h"

#include <bsd/stdlib.h>
#include <bsd/string.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/rng.h"
#include "base/text.h"
#include "campaign/store/stats.h"
#include "campaign/store/valid_log.h"

enum {
	MAX_SETUP_BYTES = 1 << 20
};

/* A program that may be run but not read hashes as empty. */
static uint64_t hash_file(const char *path)
{
	uint64_t hash = 0;
	FILE *file = fopen(path, "re");
	if (!file)
		return hash;
	uint8_t block[64 * 1024];
	for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
		hash = bytes_hash((struct bytes){ block, size }, hash);
	fclose(file);
	return hash;
}

struct identity identity_of_target(char *const *argv, const char *program_path)
{
	struct identity identity = { .program_hash = hash_file(program_path) };
	for (size_t i = 1; argv[i]; i++)
		identity.arguments_hash =
			bytes_hash(bytes_of_string(argv[i]), identity.arguments_hash);
	struct buffer command = { 0 };
	text_append_shell_words(&command, argv);
	strlcpy(identity.command, buffer_string(&command), sizeof identity.command);
	buffer_finish(&command);
	return identity;
}

struct identity identity_of_pair(const struct identity *first, const struct identity *second)
{
	struct identity pair = *first;
	pair.arguments_hash = mix_bits(first->arguments_hash + 1) + second->arguments_hash;
	pair.program_hash = mix_bits(first->program_hash + 1) + second->program_hash;
	strlcat(pair.command, " -- ", sizeof pair.command);
	strlcat(pair.command, second->command, sizeof pair.command);
	return pair;
}

static bool find_number(struct bytes text, const char *key, int base, uint64_t *number)
{
	struct bytes value;
	if (!stats_find_value(text, key, &value) || value.size == 0)
		return false;
	*number = strtoull((const char *)value.data, NULL, base);
	return true;
}

/* The text must have a NUL after it. */
static bool parse_setup(struct identity *identity, struct bytes text, const char *folder,
                        struct error *err)
{
	uint64_t format;
	if (text.data[0] == '\0')
		return fail(err,
		            "%s/" INSTANCE_SETUP_NAME
		            " is empty, as after a power cut. If this is a bfuzz campaign, "
		            "resuming it with `bfuzz run` writes the file anew; if not, choose "
		            "another name with -S",
		            folder);
	if (!find_number(text, "bfuzz_format", 10, &format))
		return fail(err, "%s belongs to another fuzzer. Choose another name with -S",
		            folder);
	if (format != INSTANCE_FORMAT)
		return fail(err,
		            "%s is in format %" PRIu64 ", and this bfuzz knows format %d. "
		            "Use the version that wrote it, or another -o",
		            folder, format, INSTANCE_FORMAT);
	struct bytes command;
	if (!stats_find_value(text, "target", &command) ||
	    !find_number(text, "arguments_hash", 16, &identity->arguments_hash) ||
	    !find_number(text, "instance_id", 16, &identity->instance_id) ||
	    !find_number(text, "program_hash", 16, &identity->program_hash))
		return fail(err, "%s/" INSTANCE_SETUP_NAME " is damaged. Use another -o", folder);
	char *printable = text_printable_copy(command);
	strlcpy(identity->command, printable, sizeof identity->command);
	free(printable);
	return true;
}

bool identity_load(struct identity *identity, const char *folder, struct error *err)
{
	struct path path = path_join(folder, INSTANCE_SETUP_NAME);
	struct buffer text = { 0 };
	bool ok = file_read(path.text, MAX_SETUP_BYTES, &text, err);
	buffer_string(&text);
	ok = ok && parse_setup(identity, buffer_view(&text), folder, err);
	buffer_finish(&text);
	return ok;
}

bool identity_matches(const struct identity *a, const struct identity *b)
{
	return a->arguments_hash == b->arguments_hash && a->program_hash == b->program_hash;
}

static bool check_same_target(const struct identity *saved, const struct identity *wanted,
                              const char *folder, struct error *err)
{
	if (identity_matches(saved, wanted) ||
	    (wanted->may_be_rebuilt && saved->arguments_hash == wanted->arguments_hash))
		return true;
	if (strcmp(saved->command, wanted->command) == 0)
		return fail(err,
		            "%s holds a campaign on a different build of `%s`. Resume it on this "
		            "one with "
		            "`bfuzz run --rebuilt`, or use another -o",
		            folder, saved->command);
	return fail(err, "%s holds a campaign on a different target, `%s`. Use another -o", folder,
	            saved->command);
}

/* An id of 0 stands for a new one. */
static bool save_setup(const char *folder, const struct identity *identity, uint64_t id,
                       struct error *err)
{
	if (!id)
		arc4random_buf(&id, sizeof id);
	struct buffer text = { 0 };
	buffer_append_format(&text,
	                     "bfuzz_format   : %d\n"
	                     "target         : %s\n"
	                     "arguments_hash : %016" PRIx64 "\n"
	                     "program_hash   : %016" PRIx64 "\n"
	                     "instance_id    : %016" PRIx64 "\n",
	                     INSTANCE_FORMAT, identity->command, identity->arguments_hash,
	                     identity->program_hash, id);
	bool ok = folder_put(folder, INSTANCE_SETUP_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

/* afl-fuzz takes the same lock, so neither enters the other's folder. */
static bool lock(struct instance *instance, struct error *err)
{
	const char *folder = instance->folder.text;
	instance->lock_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (instance->lock_fd < 0)
		return fail_errno(err, "cannot open %s", folder);
	instance->locked = true;
	/* Some network file systems cannot lock a folder; work goes on there without. */
	if (flock(instance->lock_fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return fail(err,
		            "%s is in use by a running campaign. Stop it, or give this one "
		            "its own name with -S",
		            folder);
	return true;
}

static bool check_empty(const char *folder, struct error *err)
{
	struct bytes_list names = { 0 };
	bool ok = folder_list(folder, &names, err);
	if (ok && names.count)
		ok = fail(err, "%s holds files that are not a bfuzz campaign. Use another -o or -S",
		          folder);
	bytes_list_finish(&names);
	return ok;
}

/* False, with an empty text, if the file cannot be read. */
static bool read_small_file(const char *folder, const char *name, struct buffer *text)
{
	struct error ignored;
	bool ok = file_read(path_join(folder, name).text, MAX_SETUP_BYTES, text, &ignored);
	text->size = ok ? text->size : 0;
	return ok;
}

/* Whether the setup is blank, and the folder has nothing else or has a file that only bfuzz writes.
 */
static bool has_lost_setup(const char *folder)
{
	struct path setup = path_join(folder, INSTANCE_SETUP_NAME);
	struct bytes_list names = { 0 };
	struct error ignored;
	bool is_lost = path_exists(setup.text) && !path_holds_text(setup.text) &&
	               (path_exists(path_join(folder, VALID_LOG_NAME).text) ||
	                (folder_list(folder, &names, &ignored) && names.count == 1));
	bytes_list_finish(&names);
	return is_lost;
}

static bool is_instance(const char *folder)
{
	struct bytes value;
	struct buffer text = { 0 };
	bool found = read_small_file(folder, INSTANCE_SETUP_NAME, &text) &&
	             stats_find_value(buffer_view(&text), "bfuzz_format", &value);
	buffer_finish(&text);
	return found || has_lost_setup(folder);
}

static void append_word_bytes(struct buffer *letters, struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (is_word_byte(text.data[i]))
			buffer_append_byte(letters, text.data[i]);
}

/* Without the setup, only the command line in the statistics tells of the target. Its punctuation
 * has been changed, for the sake of the shell that reads that file. */
static bool check_last_command(const char *folder, const struct identity *identity,
                               struct error *err)
{
	struct buffer stats = { 0 }, last = { 0 }, wanted = { 0 };
	struct bytes line = { 0 };
	if (read_small_file(folder, STATS_NAME, &stats) &&
	    stats_find_value(buffer_view(&stats), "command_line", &line) &&
	    bytes_contain(line, bytes_of_string(" -- ")))
		append_word_bytes(&last, line);
	append_word_bytes(&wanted, bytes_of_string(identity->command));
	bool ok = last.size == 0 || bytes_contain(buffer_view(&last), buffer_view(&wanted)) ||
	          fail(err,
	               "%s holds a campaign on a different target; see command_line in "
	               "its " STATS_NAME ". Use another -o",
	               folder);
	buffer_finish(&stats);
	buffer_finish(&last);
	buffer_finish(&wanted);
	return ok;
}

bool instance_init(struct instance *instance, const char *output, const char *name,
                   const struct identity *identity, struct error *err)
{
	*instance = (struct instance){ .folder = path_join(output, name) };
	const char *folder = instance->folder.text;
	if (is_instance(output))
		return fail(err, "%s is one instance of a campaign. Give -o the folder above it",
		            output);
	if (!folder_make(output, err) || !folder_make(folder, err))
		return fail(err, "%s. Give -o a folder that you can write to", err->message);
	if (!lock(instance, err))
		return false;

	instance->resumed = path_exists(path_join(folder, INSTANCE_SETUP_NAME).text);
	if (!instance->resumed)
		return check_empty(folder, err) && save_setup(folder, identity, 0, err);
	if (has_lost_setup(folder))
		return check_last_command(folder, identity, err) &&
		       save_setup(folder, identity, 0, err);
	struct identity saved;
	if (!identity_load(&saved, folder, err))
		return false;
	instance->is_of_another_build = !identity_matches(&saved, identity);
	return check_same_target(&saved, identity, folder, err);
}

bool instance_adopt_build(struct instance *instance, const struct identity *identity,
                          struct error *err)
{
	struct identity saved;
	if (!identity_load(&saved, instance->folder.text, err))
		return false;
	instance->is_of_another_build = false;
	return save_setup(instance->folder.text, identity, saved.instance_id, err);
}

void instance_finish(struct instance *instance)
{
	if (instance->locked)
		close(instance->lock_fd);
	instance->locked = false;
}

bool instance_find_all(const char *path, struct bytes_list *folders, struct error *err)
{
	if (is_instance(path)) {
		bytes_list_add(folders, bytes_of_string(path));
		return true;
	}
	size_t before = folders->count;
	struct bytes_list names = { 0 };
	bool ok = folder_list(path, &names, err);
	for (size_t i = 0; i < names.count; i++) {
		struct path folder = path_join(path, (const char *)names.items[i].data);
		if (is_instance(folder.text))
			bytes_list_add(folders, bytes_of_string(folder.text));
	}
	bytes_list_finish(&names);
	if (ok && folders->count == before)
		return fail(err, "%s holds no bfuzz campaign. Name the folder that -o named", path);
	return ok;
}

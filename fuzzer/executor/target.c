#include "executor/target.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/sanitizers.h"
#include "forkserver/protocol.h"

#define PLACEHOLDER "@@"

static const char *text_of(struct bytes item)
{
	return (const char *)item.data;
}

static void add_owned(struct bytes_list *list, char *text)
{
	bytes_list_add(list, bytes_of_string(text));
	free(text);
}

static bool is_regular(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static char *absolute(const char *path, const struct scratch *scratch)
{
	if (path[0] == '/' || !scratch->home)
		return alloc_format("%s", path);
	return alloc_format("%s/%s", scratch->home, path);
}

static bool find_on_path(struct target *target, const char *name, const struct scratch *scratch,
                         struct error *err)
{
	const char *folders = getenv("PATH");
	for (const char *rest = folders ? folders : "/usr/local/bin:/usr/bin:/bin";; rest++) {
		int length = (int)strcspn(rest, ":");
		char *path = alloc_format("%.*s%s%s", length, rest, length ? "/" : "", name);
		if (is_regular(path) && access(path, X_OK) == 0)
			target->program = absolute(path, scratch);
		free(path);
		rest += length;
		if (target->program || *rest == '\0')
			break;
	}
	if (target->program)
		return true;
	if (is_regular(name))
		return fail(err, "the target %s is not on PATH; for the file here, write ./%s",
		            name, name);
	return fail(err, "the target %s is not on PATH; install it, or give its path", name);
}

static bool find_program(struct target *target, const char *name, const struct scratch *scratch,
                         struct error *err)
{
	if (!strchr(name, '/'))
		return find_on_path(target, name, scratch, err);
	if (access(name, F_OK) != 0)
		return fail(err, "cannot find the target %s: %s; check the path", name,
		            strerror(errno));
	if (!is_regular(name))
		return fail(err, "the target %s is not a file; name the program itself", name);
	if (access(name, X_OK) != 0)
		return fail(err, "the target %s is not executable; try chmod +x", name);
	target->program = absolute(name, scratch);
	return true;
}

static void note_file(struct target *target, const char *path)
{
	char *real = is_regular(path) ? realpath(path, NULL) : NULL;
	if (!real)
		return;
	bool known = false;
	for (size_t i = 0; i < target->files.count; i++)
		known = known || strcmp(text_of(target->files.items[i]), real) == 0;
	if (!known)
		bytes_list_add(&target->files, bytes_of_string(real));
	free(real);
}

void target_fill_placeholder(struct buffer *filled, const char *argument, struct bytes replacement)
{
	const char *placeholder = strstr(argument, PLACEHOLDER);
	buffer_append_format(filled, "%.*s", (int)(placeholder - argument), argument);
	buffer_append(filled, replacement);
	buffer_append(filled, bytes_of_string(placeholder + strlen(PLACEHOLDER)));
}

static size_t count_placeholders(char *const *argv)
{
	size_t count = 0;
	for (size_t i = 1; argv[i]; i++)
		count += strstr(argv[i], PLACEHOLDER) != NULL;
	return count;
}

enum input_route target_route(const struct executor_options *options)
{
	if (options->input_as_text)
		return INPUT_AS_TEXT;
	return count_placeholders(options->argv) ? INPUT_BY_PATH : INPUT_BY_STDIN;
}

static void add_argument(struct target *target, const char *argument, const struct scratch *scratch)
{
	bool has_placeholder = target->args.count && strstr(argument, PLACEHOLDER);
	if (has_placeholder && target->route == INPUT_BY_PATH) {
		struct buffer filled = { 0 };
		target_fill_placeholder(&filled, argument, bytes_of_string(scratch->input_path));
		bytes_list_add(&target->args, buffer_view(&filled));
		buffer_finish(&filled);
		return;
	}
	if (has_placeholder)
		target->text_arg = target->args.count;
	if (target->args.count)
		note_file(target, argument);
	/* The scratch folder mirrors the working directory, but not what is above it. */
	if (strncmp(argument, "../", 3) == 0 && access(argument, F_OK) == 0)
		add_owned(&target->args, absolute(argument, scratch));
	else
		bytes_list_add(&target->args, bytes_of_string(argument));
}

static bool sets_variable(const char *entry, const char *name)
{
	return strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=';
}

static void build_environment(struct target *target, const struct scratch *scratch)
{
	struct bytes_list *list = &target->environment;
	sanitizers_add_options(list);
	/* A backtrace takes a thousand times as long as a run. Notes ask for one by themselves. */
	bytes_list_add(list, bytes_of_string("RUST_BACKTRACE=0"));
	add_owned(list, alloc_format("TMPDIR=%s", scratch->work));
	add_owned(list, alloc_format("PWD=%s", scratch->work));
	if (getenv("AFL_PRELOAD"))
		add_owned(list, alloc_format("LD_PRELOAD=%s", getenv("AFL_PRELOAD")));

	size_t ours = list->count;
	for (char **entry = environ; *entry; entry++) {
		char *name = alloc_format("%.*s", (int)strcspn(*entry, "="), *entry);
		bool replaced = false;
		for (size_t i = 0; i < ours; i++)
			replaced = replaced || sets_variable(text_of(list->items[i]), name);
		if (!replaced)
			bytes_list_add(list, bytes_of_string(*entry));
		free(name);
	}
}

bool target_init(struct target *target, const struct executor_options *options,
                 const struct scratch *scratch, struct error *err)
{
	*target = (struct target){ .route = target_route(options) };
	if (target->route == INPUT_AS_TEXT && count_placeholders(options->argv) != 1)
		return fail(err, "to pass the input as text, put @@ in exactly one argument");
	if (!find_program(target, options->argv[0], scratch, err))
		return false;
	note_file(target, target->program);
	for (char *const *argument = options->argv; *argument; argument++)
		add_argument(target, *argument, scratch);
	build_environment(target, scratch);
	return true;
}

void target_finish(struct target *target)
{
	free(target->program);
	bytes_list_finish(&target->args);
	bytes_list_finish(&target->environment);
	bytes_list_finish(&target->files);
	*target = (struct target){ 0 };
}

bool target_can_take(const struct target *target, struct bytes input)
{
	if (target->route != INPUT_AS_TEXT)
		return input.size <= RUN_MAX_INPUT_BYTES;
	return input.size + target->args.items[target->text_arg].size < SHIM_MAX_ARGUMENT_BYTES &&
	       !bytes_contain(input, (struct bytes){ (const uint8_t *)"", 1 });
}

static const char *elf_obstacle(Elf *elf)
{
	size_t count;
	if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count) != 0)
		return NULL;
	if (sizeof(void *) == 8 && gelf_getclass(elf) == ELFCLASS32)
		return "the target is a 32-bit program";
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;
		if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_INTERP)
			return NULL;
	}
	return "the target is statically linked";
}

const char *target_preload_obstacle(const struct target *target)
{
	struct stat info;
	if (stat(target->program, &info) == 0 && (info.st_mode & (S_ISUID | S_ISGID)))
		return "the target is setuid or setgid";
	int fd = open(target->program, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const char *obstacle = elf_obstacle(elf);
	elf_end(elf);
	close(fd);
	return obstacle;
}

void target_note_mapped_files(struct target *target, pid_t pid)
{
	char *path = alloc_format("/proc/%d/maps", pid);
	FILE *maps = fopen(path, "re");
	free(path);
	if (!maps)
		return;
	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, maps) > 0) {
		line[strcspn(line, "\n")] = '\0';
		const char *file = strchr(line, '/');
		if (file && strstr(line, " r-xp ") && !strstr(file, "/bfuzz-shim.so"))
			note_file(target, file);
	}
	free(line);
	fclose(maps);
}

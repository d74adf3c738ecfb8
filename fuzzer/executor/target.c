#include "executor/target.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/sanitizers.h"
#include "forkserver/placeholder.h"
#include "forkserver/protocol.h"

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

/* All false for a file that is not ELF, such as a script. */
struct elf_traits {
	bool is_32_bit;
	bool is_static;
	bool has_musl;
	const char *library_kind; /* NULL for a program */
};

/* The loader and a static PIE are libraries by type too, but have an entry and need no other. */
static bool needs_a_library(Elf *elf, const GElf_Phdr *dynamic)
{
	Elf_Data *data =
		elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;
	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_NEEDED)
			return true;
	return false;
}

static bool names_musl(Elf *elf, const GElf_Phdr *interpreter)
{
	const Elf_Data *name = elf_getdata_rawchunk(elf, (int64_t)interpreter->p_offset,
	                                            interpreter->p_filesz, ELF_T_BYTE);
	return name && bytes_contain((struct bytes){ name->d_buf, name->d_size },
	                             bytes_of_string(SHIM_MUSL_LOADER));
}

static struct elf_traits read_traits(Elf *elf)
{
	GElf_Ehdr header;
	size_t count;
	if (elf_kind(elf) == ELF_K_AR)
		return (struct elf_traits){ .library_kind = "a static library" };
	if (!gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count) != 0)
		return (struct elf_traits){ 0 };
	bool has_loader = false, has_musl = false, needs_others = false;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(elf, (int)i, &segment))
			continue;
		has_loader |= segment.p_type == PT_INTERP;
		has_musl |= segment.p_type == PT_INTERP && names_musl(elf, &segment);
		needs_others |= segment.p_type == PT_DYNAMIC && needs_a_library(elf, &segment);
	}
	bool is_shared =
		header.e_type == ET_DYN && !has_loader && (needs_others || !header.e_entry);
	return (struct elf_traits){
		.is_32_bit = gelf_getclass(elf) == ELFCLASS32,
		.is_static = !has_loader,
		.has_musl = has_musl,
		.library_kind = is_shared                 ? "a shared library"
		                : header.e_type == ET_REL ? "an object file"
		                                          : NULL,
	};
}

static struct elf_traits examine_elf(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return (struct elf_traits){ 0 };
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct elf_traits traits = read_traits(elf);
	elf_end(elf);
	close(fd);
	return traits;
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
	const char *library_kind = examine_elf(name).library_kind;
	if (library_kind)
		return fail(err,
		            "the target %s is %s, not a program. Link it to a small "
		            "main that passes it the input: docs/nothing-found.md has one of five "
		            "lines",
		            name, library_kind);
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
	const char *placeholder = placeholder_in(argument);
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
	return options->input_name || count_placeholders(options->argv) ? INPUT_BY_PATH
	                                                                : INPUT_BY_STDIN;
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

static bool leaves_the_mirror(const char *path)
{
	return path[0] == '/' || strncmp(path, "../", 3) == 0 || strstr(path, "/../");
}

/* An input that cannot be where -f says can be anywhere, if it is the command that names it. */
static void copy_command(struct target *target, const struct executor_options *options)
{
	const char *name = options->input_name;
	for (char *const *word = options->argv; *word; word++) {
		size_t size = strlen(*word);
		size_t lead = name ? size - size_min(size, strlen(name)) : 0;
		if (name && word > options->argv && leaves_the_mirror(name) &&
		    strcmp(*word + lead, name) == 0 && !memchr(*word, '/', lead))
			add_owned(&target->command,
			          alloc_format("%.*s" PLACEHOLDER, (int)lead, *word));
		else
			bytes_list_add(&target->command, bytes_of_string(*word));
	}
}

static bool needs_outer_link(const struct target *target, const char *name,
                             const struct scratch *scratch)
{
	for (size_t i = 1; i < target->command.count; i++)
		if (placeholder_in(text_of(target->command.items[i])))
			return false;
	/* Such a file is hidden from a target that opens it by a relative name. */
	struct stat info;
	bool is_mirrored = name && path_beneath(name, scratch->home) && lstat(name, &info) == 0 &&
	                   S_ISREG(info.st_mode);
	return name && leaves_the_mirror(name) && !is_mirrored;
}

static void find_way_in(struct target *target)
{
	struct stat info;
	struct elf_traits traits = examine_elf(target->program);
	target->needs_loader = traits.is_static || traits.has_musl;
	if (stat(target->program, &info) == 0 && (info.st_mode & (S_ISUID | S_ISGID)))
		target->shim_obstacle = "the target is setuid or setgid";
	if (sizeof(void *) == 8 && traits.is_32_bit)
		target->shim_obstacle = "the target is a 32-bit program";
#ifndef __x86_64__
	if (target->needs_loader)
		target->shim_obstacle = "the target is linked statically or with musl";
#endif
}

bool target_init(struct target *target, const struct executor_options *options,
                 struct scratch *scratch, struct error *err)
{
	*target = (struct target){ .route = target_route(options) };
	if (target->route == INPUT_AS_TEXT && count_placeholders(options->argv) != 1)
		return fail(err, "to pass the input as text, put @@ in exactly one argument");
	if (target->route == INPUT_AS_TEXT && options->input_name)
		return fail(err, "-f puts the input in a file, so leave out --as-text");
	copy_command(target, options);
	if (!find_program(target, options->argv[0], scratch, err) ||
	    (needs_outer_link(target, options->input_name, scratch) &&
	     !scratch_link_input(scratch, options->input_name, err)))
		return false;
	note_file(target, target->program);
	find_way_in(target);
	for (size_t i = 0; i < target->command.count; i++)
		add_argument(target, text_of(target->command.items[i]), scratch);
	build_environment(target, scratch);
	return true;
}

void target_finish(struct target *target)
{
	free(target->program);
	bytes_list_finish(&target->command);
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
		if (file && strstr(line, " r-xp ") && !strstr(file, "/bfuzz-shim.so") &&
		    !strstr(file, "/bfuzz-loader"))
			note_file(target, file);
	}
	free(line);
	fclose(maps);
}

void target_note_opened_files(struct target *target, const struct scratch *scratch,
                              struct bytes paths)
{
	for (const uint8_t *end; (end = memchr(paths.data, '\0', paths.size));) {
		const char *path = text_of(paths);
		struct stat info;
		/* The files of /proc have no size, and nor has the input yet. */
		if (!path_beneath(path, scratch->work) && !path_beneath(path, "/sys") &&
		    stat(path, &info) == 0 && info.st_size > 0 && info.st_mode & S_IROTH)
			note_file(target, path);
		paths = bytes_slice(paths, (size_t)(end - paths.data) + 1, paths.size);
	}
}

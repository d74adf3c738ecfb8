#include "campaign/findings/recipe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/shrinker.h"
#include "base/text.h"
#include "forkserver/placeholder.h"

enum {
	/* In a list of what the target is given, this byte is the folder, and each other a
	 * variable. */
	THE_FOLDER = EXECUTOR_OMITTABLE_VARIABLES,
	TRIES = 3,
	HANG_TIMEOUT_MS = 50,
};

struct need_search {
	struct oracle *oracle;
	struct bytes input;
	const struct outcome *wanted;
	uint64_t deadline_us;
};

static struct run_setting setting_with_only(struct bytes given, enum guard_layout guard)
{
	struct run_setting setting = { .guard = guard, .omits_folder = true };
	memset(setting.omits_variable, true, sizeof setting.omits_variable);
	for (size_t i = 0; i < given.size; i++)
		*(given.data[i] == THE_FOLDER ? &setting.omits_folder
		                              : &setting.omits_variable[given.data[i]]) = false;
	return setting;
}

static enum shrink_answer run_with_only(const struct need_search *search, struct bytes given)
{
	const struct run_setting setting = setting_with_only(given, search->wanted->guard);
	struct observation seen;
	struct outcome outcome;
	if (search->wanted->end == RUN_TIMED_OUT) {
		if (!budgeted_runner_run_fresh(search->oracle->runner, search->input,
		                               HANG_TIMEOUT_MS, &setting, &seen))
			return SHRINK_STOP;
		return seen.end == RUN_TIMED_OUT ? SHRINK_KEEPS : SHRINK_LOSES;
	}
	if (!reproduce(search->oracle, search->input, &setting, &outcome, NULL))
		return SHRINK_STOP;
	return outcomes_agree(&outcome, search->wanted) ? SHRINK_KEEPS : SHRINK_LOSES;
}

static enum shrink_answer try_with_only(void *context, struct bytes given)
{
	const struct need_search *search = context;
	return clock_now_us() < search->deadline_us ? run_with_only(search, given) : SHRINK_STOP;
}

static bool ever_comes_with(struct need_search *search, struct bytes given)
{
	for (int tries = 0; tries < TRIES; tries++)
		if (try_with_only(search, given) == SHRINK_KEEPS)
			return true;
	return false;
}

static bool always_comes_with(const struct need_search *search, struct bytes given)
{
	for (int tries = 0; tries < TRIES; tries++)
		if (clock_now_us() >= search->deadline_us ||
		    run_with_only(search, given) != SHRINK_KEEPS)
			return false;
	return true;
}

static bool is_often_needed(const char *entry)
{
	const char *sanitizer = strstr(entry, "SAN_OPTIONS=");
	return strncmp(entry, "LD_", 3) == 0 ||
	       strncmp(entry, GUARD_ENV_LAYOUT, strlen(GUARD_ENV_LAYOUT)) == 0 ||
	       (sanitizer && sanitizer < strchr(entry, '='));
}

/* A sanitizer is slow without its options, so few runs should lack them. */
static void try_the_often_needed(struct need_search *search, struct buffer *given)
{
	struct buffer likely = { 0 };
	for (size_t i = 0; i < given->size; i++) {
		const struct run_setting setting =
			setting_with_only(bytes_slice(buffer_view(given), i, i + 1), GUARD_OFF);
		struct launch_recipe recipe = executor_recipe(search->oracle->executor, &setting);
		if (recipe.folder ||
		    (recipe.variables.count &&
		     is_often_needed((const char *)recipe.variables.items[0].data)))
			buffer_append_byte(&likely, given->data[i]);
		bytes_list_finish(&recipe.variables);
	}
	if (try_with_only(search, buffer_view(&likely)) == SHRINK_KEEPS) {
		given->size = 0;
		buffer_append(given, buffer_view(&likely));
	}
	buffer_finish(&likely);
}

/* Cuts `given` down, and says whether all that is left is needed. A crash that comes only at times
 * seems to need anything, and must not put some secret of the user's into a note. */
static bool find_needs(struct need_search *search, struct buffer *given)
{
	/* Most crashes need nothing, which is worth one run however late it is. */
	const struct bytes nothing = { 0 };
	if (run_with_only(search, nothing) == SHRINK_KEEPS || ever_comes_with(search, nothing)) {
		given->size = 0;
		return true;
	}
	/* Nearly all others are of a script, or of a program that finds its files by their names.
	 */
	static const uint8_t folder = THE_FOLDER;
	if (run_with_only(search, (struct bytes){ &folder, 1 }) == SHRINK_KEEPS) {
		given->size = 0;
		buffer_append_byte(given, THE_FOLDER);
		return true;
	}
	try_the_often_needed(search, given);
	return always_comes_with(search, buffer_view(given)) &&
	       shrink_minimally(given, try_with_only, search) &&
	       always_comes_with(search, buffer_view(given));
}

static bool is_assignable(const char *entry)
{
	size_t size =
		strspn(entry, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
	return size > 0 && entry[size] == '=' && !strchr("0123456789", entry[0]);
}

static void append_piece(struct buffer *text, const char *start, size_t size)
{
	char *piece = alloc_format("%.*s", (int)size, start);
	if (size)
		text_append_shell_word(text, piece);
	free(piece);
}

static void append_variables(struct buffer *text, const struct bytes_list *variables,
                             bool are_needed)
{
	for (size_t i = 0; i < variables->count; i++) {
		const char *entry = (const char *)variables->items[i].data;
		if (!is_assignable(entry) || (!are_needed && !is_often_needed(entry)))
			continue;
		const char *value = strchr(entry, '=') + 1;
		buffer_append_format(text, "%.*s", (int)(value - entry), entry);
		append_piece(text, value, strlen(value));
		buffer_append_byte(text, ' ');
	}
}

/* Says whether the word holds the input. */
static bool append_argument(struct buffer *text, const char *word, bool input_as_text)
{
	const char *mark = placeholder_in(word);
	buffer_append_byte(text, ' ');
	if (!mark) {
		text_append_shell_word(text, word);
		return false;
	}
	append_piece(text, word, (size_t)(mark - word));
	buffer_append(text, bytes_of_string(input_as_text ? "\"${text%.}\"" : "\"$input\""));
	append_piece(text, mark + 2, strlen(mark + 2));
	return true;
}

static void append_step(struct buffer *text, const char *before, const char *word,
                        const char *after)
{
	buffer_append(text, bytes_of_string(before));
	text_append_shell_word(text, word);
	buffer_append(text, bytes_of_string(after));
}

/* As the scratch folder does, this keeps the input and the target off the user's own files. */
static void append_private_folder(struct buffer *text, const struct launch_recipe *recipe)
{
	buffer_append_format(text, "input=$(realpath \"$input\"); ");
	append_step(text, "from=", recipe->folder ? recipe->folder : "/nonexistent",
	            "; cd \"$(mktemp -d)\" || exit; ");
	const char *name = recipe->input_name;
	for (size_t i = 0; i < recipe->private_names->count; i++) {
		const char *private = (const char *)recipe->private_names->items[i].data;
		if (!name || strcmp(private, name) != 0)
			append_step(text, "cp -RL \"$from\"/", private, " .; ");
	}
	if (name) {
		append_step(text, "install -Dm644 \"$input\" ./", name, "; ");
		append_step(text, "input=$PWD/", name, "; ");
	}
	buffer_append_format(text, "ln -s \"$from\"/* \"$from\"/.[!.]* . 2>/dev/null; ");
	if (recipe->input_link) {
		append_step(text, "link=", recipe->input_link, "; ");
		buffer_append_format(
			text, "ln -s \"$input\" \"$link\" || exit; trap 'rm \"$link\"' EXIT; ");
	}
}

static void append_preparations(struct buffer *text, const struct executor_options *options,
                                const struct launch_recipe *recipe, bool needs_folder)
{
	if (options->extension) {
		buffer_append_format(text, "copy=$(mktemp --suffix=.");
		text_append_shell_word(text, options->extension);
		buffer_append_format(text, "); cp \"$input\" \"$copy\"; input=$copy; ");
	}
	/* The dot keeps the shell from dropping newlines at the end. */
	if (options->input_as_text)
		buffer_append_format(text, "text=$(cat \"$input\"; echo .); ");
	if (recipe->input_name || recipe->private_names->count) {
		append_private_folder(text, recipe);
	} else if (needs_folder && recipe->folder) {
		buffer_append_format(text, "input=$(realpath \"$input\"); cd ");
		text_append_shell_word(text, recipe->folder);
		buffer_append_format(text, "; ");
	}
	/* A crash may need an allocation to fail, and a hang may take all the memory that there is.
	 */
	if (recipe->memory_bytes != EXECUTOR_UNLIMITED)
		buffer_append_format(
			text, "ulimit -%c %" PRIu64 "; ", recipe->memory_bytes ? 'v' : 'd',
			(recipe->memory_bytes ? recipe->memory_bytes : recipe->data_bytes) >> 10);
}

char *recipe_write(struct oracle *oracle, struct bytes input, const struct outcome *wanted,
                   uint64_t deadline_us)
{
	const struct executor_options *options = &oracle->options.executor;
	struct need_search search = { oracle, input, wanted, deadline_us };
	struct buffer given = { 0 }, text = { 0 };
	buffer_append_byte(&given, THE_FOLDER);
	for (size_t i = 0; i < size_min(executor_count_variables(oracle->executor), THE_FOLDER);
	     i++)
		buffer_append_byte(&given, (uint8_t)i);
	bool is_least = find_needs(&search, &given);
	const struct run_setting setting = setting_with_only(buffer_view(&given), wanted->guard);
	struct launch_recipe recipe = executor_recipe(oracle->executor, &setting);
	is_least &= executor_count_variables(oracle->executor) <= EXECUTOR_OMITTABLE_VARIABLES;

	buffer_append_byte(&text, '(');
	append_preparations(&text, options, &recipe, !setting.omits_folder);
	append_variables(&text, &recipe.variables, is_least);
	text_append_shell_word(&text, recipe.program);
	bool is_by_name = recipe.input_name != NULL;
	for (size_t i = 1; i < recipe.command->count; i++)
		is_by_name |= append_argument(&text, (const char *)recipe.command->items[i].data,
		                              options->input_as_text);
	buffer_append_format(&text, is_by_name ? " < /dev/null)" : " < \"$input\")");
	bytes_list_finish(&recipe.variables);
	buffer_finish(&given);
	return (char *)buffer_string(&text);
}

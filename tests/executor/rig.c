#include "tests/executor/rig.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "forkserver/capture.h"
#include "tests/executor/short_trial.h"

enum {
	MAX_INPUTS = 32,
	PERSISTENT_ROUNDS = 3,
	FORK_ROUNDS = 2,
	FRESH_TIMEOUT_MS = 10000,
};

const char *hazard(const char *name)
{
	/* Meson sets this. It still holds for this process, but a target would spend most of its
	 * run filling its large blocks. */
	unsetenv("MALLOC_PERTURB_");
	char relative[128];
	snprintf(relative, sizeof relative, "tests/targets/%s", name);
	const char *path = build_path(relative);
	if (access(path, X_OK) != 0)
		cr_skip_test("%s cannot be built here", name);
	return path;
}

struct executor *open_executor(struct executor_options options)
{
	struct error err;
	struct executor *executor = executor_create(&options, &err);
	cr_assert_not_null(executor, "%s", err.message);
	return executor;
}

struct observation run_text(struct executor *executor, const char *text)
{
	struct bytes input = bytes_of_string(text);
	struct observation observation;
	struct error err;
	cr_assert(executor_run(executor, &input, 1, RUN_PLAIN, &observation, &err), "%s",
	          err.message);
	return observation;
}

void expect_status(struct executor *executor, const char *text, int status)
{
	struct observation seen = run_text(executor, text);
	cr_assert(seen.end == RUN_EXITED && seen.code == status,
	          "%s on \"%s\": end %d, code %d: %.*s",
	          executor_kind_name(executor_status(executor)->kind), text, seen.end, seen.code,
	          (int)seen.err.size, seen.err.data);
}

static _Noreturn void exec_plainly(const struct executor_options *options, const char *text,
                                   const char *path)
{
	char *argv[16] = { NULL };
	const char *stdin_path = path;
	for (size_t i = 0; options->argv[i]; i++) {
		const char *mark = strstr(options->argv[i], "@@");
		argv[i] = options->argv[i];
		if (mark) {
			argv[i] = alloc_format("%.*s%s", (int)(mark - argv[i]), argv[i],
			                       options->input_as_text ? text : path);
			stdin_path = "/dev/null";
		}
	}
	dup2(open(stdin_path, O_RDONLY), STDIN_FILENO);
	dup2(open(sandbox_path("out"), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
	dup2(open(sandbox_path("err"), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 });
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	if (argv[0] && chdir(sandbox_path(".")) == 0)
		execvp(argv[0], argv);
	_exit(127);
}

static struct bytes head_and_tail(struct bytes whole)
{
	if (whole.size > CAPTURE_BYTES) {
		memmove((uint8_t *)whole.data + CAPTURE_HALF_BYTES,
		        whole.data + whole.size - CAPTURE_HALF_BYTES, CAPTURE_HALF_BYTES);
		whole.size = CAPTURE_BYTES;
	}
	return whole;
}

static struct observation run_plainly(const struct executor_options *options, const char *text)
{
	static unsigned serial;
	char name[32];
	snprintf(name, sizeof name, "input%u.c", serial++);
	const char *path = sandbox_write(name, bytes_of_string(text));
	pid_t child = fork();
	if (child == 0)
		exec_plainly(options, text, path);
	int status;
	cr_assert_eq(waitpid(child, &status, 0), child);
	struct observation plain = {
		.end = WIFEXITED(status) ? RUN_EXITED : RUN_SIGNALED,
		.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
		.out = head_and_tail(sandbox_read(sandbox_path("out"))),
		.err = head_and_tail(sandbox_read(sandbox_path("err"))),
	};
	cr_assert(plain.code != 99 && plain.code != 127, "the plain run failed: %s",
	          plain.err.data);
	return plain;
}

struct corpus {
	struct bytes inputs[MAX_INPUTS];
	struct observation plain[MAX_INPUTS];
	size_t in_place; /* so many come first */
	size_t quick;    /* those and the deferred ones */
	size_t count;
};

static void add_inputs(struct corpus *corpus, const struct executor_options *options,
                       const char *const *texts)
{
	for (; texts && *texts; texts++) {
		cr_assert_lt(corpus->count, MAX_INPUTS);
		corpus->inputs[corpus->count] = bytes_of_string(*texts);
		corpus->plain[corpus->count++] = run_plainly(options, *texts);
	}
}

static void expect_as_plain(const char *how, const struct corpus *corpus, size_t index,
                            const struct observation *seen)
{
	const struct observation *plain = &corpus->plain[index];
	cr_assert(seen->end == plain->end && seen->code == plain->code &&
	                  bytes_equal(seen->out, plain->out) && bytes_equal(seen->err, plain->err),
	          "%s on \"%.20s\": end %d, code %d, not %d, %d: %.*s", how,
	          corpus->inputs[index].data, seen->end, seen->code, plain->end, plain->code,
	          (int)size_min(seen->err.size, 200), seen->err.data);
}

/* Runs each of the first `count` inputs, in an order that the seed picks. */
static void compare_batch(struct executor *executor, const struct corpus *corpus, size_t count,
                          struct rng *rng)
{
	size_t order[MAX_INPUTS] = { 0 };
	struct bytes inputs[MAX_INPUTS];
	struct observation seen[MAX_INPUTS];
	struct error err;
	for (size_t i = 0; i < count; i++) {
		size_t other = rng_below(rng, i + 1);
		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < count; i++)
		inputs[i] = corpus->inputs[order[i]];
	cr_assert(executor_run(executor, inputs, count, RUN_PLAIN, seen, &err), "%s", err.message);
	for (size_t i = 0; i < count; i++)
		expect_as_plain(executor_kind_name(executor_status(executor)->kind), corpus,
		                order[i], &seen[i]);
}

/* Runs in one worker share its memory, so there the order matters most. Forked runs share only the
 * server and files, and fresh ones only files. */
static void compare_all(struct executor *executor, const struct corpus *corpus)
{
	struct rng rng = { 1 };
	enum executor_kind kind = executor_status(executor)->kind;
	int rounds = kind == EXECUTOR_PERSISTENT ? PERSISTENT_ROUNDS
	             : kind == EXECUTOR_FORK     ? FORK_ROUNDS
	                                         : 1;
	for (int round = 0; kind == EXECUTOR_PERSISTENT && round < rounds; round++)
		compare_batch(executor, corpus, corpus->in_place, &rng);
	cr_assert_eq(executor_status(executor)->deferred_runs, 0);
	for (int round = 0; round < rounds; round++)
		compare_batch(executor, corpus, round == 0 ? corpus->count : corpus->quick, &rng);
	cr_assert_eq(executor_status(executor)->step_downs, 0);
}

/* Every executor can make spawn's runs, which spares opening one more. */
static void compare_fresh(struct executor *executor, const struct corpus *corpus)
{
	for (size_t i = 0; i < corpus->count; i++) {
		struct observation seen;
		struct error err;
		cr_assert(executor_run_fresh(executor, corpus->inputs[i], FRESH_TIMEOUT_MS, &seen,
		                             NULL, &err),
		          "%s", err.message);
		expect_as_plain("a fresh process", corpus, i, &seen);
	}
}

void expect_exact(struct expectation expected)
{
	static char long_text[10000];
	memset(long_text, '(', sizeof long_text - 1);
	struct corpus corpus = { .count = 0 };
	add_inputs(&corpus, &expected.options, LIST("", "()", "(\n(", "())", "(;))", long_text));
	add_inputs(&corpus, &expected.options, expected.inputs);
	corpus.in_place = corpus.count;
	add_inputs(&corpus, &expected.options, expected.deferred_inputs);
	corpus.quick = corpus.count;
	add_inputs(&corpus, &expected.options, expected.slow_inputs);

	struct error err;
	struct executor *executor = create_after_full_trial(&expected.options, &err);
	cr_assert_not_null(executor, "%s", err.message);
	const struct executor_status *status = executor_status(executor);
	enum executor_kind chosen = expected.chosen > FASTEST ? expected.chosen : FASTEST;
	cr_assert_eq(status->kind, chosen, "%s: %s", executor_kind_name(status->kind),
	             status->reason);
	cr_assert(!expected.reason || strstr(status->reason, expected.reason), "%s",
	          status->reason);
	compare_all(executor, &corpus);
	if (chosen != EXECUTOR_SPAWN)
		compare_fresh(executor, &corpus);
	executor_destroy(executor);

	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		expected.options.kind = kind;
		if (kind < chosen) {
			cr_assert_null(executor_create(&expected.options, &err));
		} else if (kind > chosen) {
			executor = open_executor(expected.options);
			compare_all(executor, &corpus);
			executor_destroy(executor);
		}
	}
}

void keep_notice(void *buffer, const char *line)
{
	buffer_append_format(buffer, "%s\n", line);
}

void skip_if_unconfined(void *context, const char *line)
{
	(void)context;
	if (strstr(line, "this kernel"))
		cr_skip_test("%s", line);
}

pid_t start_bystander(void)
{
	pid_t bystander = fork();
	cr_assert_geq(bystander, 0);
	if (bystander == 0) {
		signal(SIGTERM, SIG_DFL);
		sleep(30);
		_exit(0);
	}
	return bystander;
}

void adopt_orphans(void)
{
	cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
}

/* The parent of a living process, or 0. */
static pid_t read_process(pid_t pid, char name[16])
{
	char path[32], line[256] = { 0 };
	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	FILE *file = fopen(path, "re");
	bool read = file && fgets(line, sizeof line, file);
	if (file)
		fclose(file);
	char *end = strrchr(line, ')');
	if (!read || !end || end[2] == 'Z')
		return 0;
	*end = '\0';
	snprintf(name, 16, "%s", strchr(line, '(') + 1);
	return (pid_t)strtol(end + 4, NULL, 10);
}

size_t find_descendants(const char *name, pid_t *pids, size_t capacity)
{
	size_t count = 0;
	DIR *processes = opendir("/proc");
	for (const struct dirent *entry; (entry = readdir(processes));) {
		char own_name[16], other_name[16];
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		pid_t ancestor = pid ? read_process(pid, own_name) : 0;
		while (ancestor > 1 && ancestor != getpid())
			ancestor = read_process(ancestor, other_name);
		if (ancestor != getpid() || (name && strcmp(name, own_name) != 0))
			continue;
		if (count < capacity)
			pids[count] = pid;
		count++;
	}
	closedir(processes);
	return count;
}

size_t count_descendants(void)
{
	return find_descendants(NULL, NULL, 0);
}

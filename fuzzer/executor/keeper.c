#include "executor/keeper.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "executor/crash_site.h"

struct keeper {
	struct keeper_setup setup;
	int child_signal_fd;
	char **argv;
	char **environment;
	struct buffer input;
	struct buffer text_argument;
	bool dismissed; /* the controller quit or died */
	bool orphaned;  /* it died */
};

static char **pointers_to(const struct bytes_list *list, size_t spare)
{
	char **pointers = alloc_zeroed(list->count + spare + 1, sizeof *pointers);
	for (size_t i = 0; i < list->count; i++)
		pointers[i] = (char *)list->items[i].data;
	return pointers;
}

static char **environment_with_shim(const struct bytes_list *plain)
{
	static const char preload[] = "LD_PRELOAD=";
	char **entries = pointers_to(plain, SHIM_ENV_COUNT);
	const char *others = "";
	for (size_t i = 0; i < plain->count; i++)
		if (strncmp(entries[i], preload, strlen(preload)) == 0)
			others = entries[i] + strlen(preload);
	entries[plain->count] = alloc_format(SHIM_ENV_ACTIVE);
	entries[plain->count + 1] = alloc_format(SHIM_ENV_BIND_NOW);
	entries[plain->count + 2] = alloc_format(SHIM_ENV_PRELOAD ":%s", others);
	return entries;
}

/* The numbers in /proc or /proc/self/fd, one a call; -1 after the last. */
static int next_number(DIR *listing)
{
	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
			return (int)strtol(entry->d_name, NULL, 10);
	return -1;
}

static bool is_needed(const struct keeper_setup *setup, int fd)
{
	for (int i = 0; setup->shim_fds && i < KEEPER_SHIM_FDS; i++)
		if (fd == setup->shim_fds[i])
			return true;
	return fd == setup->channel_fd || fd == setup->launch->confinement.ruleset_fd ||
	       fd == setup->output_fds[CAPTURE_OUT] || fd == setup->output_fds[CAPTURE_ERR];
}

/* Holding the controller's ends of other channels would hide its death from their keepers. */
static void close_inherited(const struct keeper_setup *setup)
{
	DIR *listing = opendir("/proc/self/fd");
	for (int fd; (fd = next_number(listing)) >= 0;)
		if (fd != dirfd(listing) && !is_needed(setup, fd))
			close(fd);
	if (listing)
		closedir(listing);
}

static pid_t parent_of(pid_t pid)
{
	char path[32], status[512];
	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	ssize_t size = read(fd, status, sizeof status - 1);
	close(fd);
	status[size > 0 ? size : 0] = '\0';
	/* "pid (name) S ppid", where the name may hold anything. */
	const char *name_end = strrchr(status, ')');
	return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Killing a child hands its own children to this process, for the next round. */
static void kill_descendants(void)
{
	pid_t reaped;
	while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0) {
		if (reaped > 0)
			continue;
		DIR *processes = opendir("/proc");
		if (!processes)
			return;
		for (pid_t pid; (pid = next_number(processes)) >= 0;) {
			if (parent_of(pid) == getpid()) {
				confinement_kill(pid, true);
				confinement_kill(pid, false);
			}
		}
		closedir(processes);
		waitpid(-1, NULL, __WALL);
	}
}

static bool place_descriptors(const struct keeper_setup *setup, int stdin_fd)
{
	bool placed = dup2(stdin_fd, STDIN_FILENO) >= 0 &&
	              dup2(setup->output_fds[CAPTURE_OUT], STDOUT_FILENO) >= 0 &&
	              dup2(setup->output_fds[CAPTURE_ERR], STDERR_FILENO) >= 0;
	for (int i = 0; placed && setup->shim_fds && i < KEEPER_SHIM_FDS; i++)
		placed = setup->shim_fds[i] < 0 || dup2(setup->shim_fds[i], SHIM_FD_FIRST + i) >= 0;
	return placed;
}

/* Runs in the child of vfork. Returns only on failure, with the cause in errno. */
static void become_target(const struct keeper *keeper, int stdin_fd, bool traced)
{
	const struct launch *launch = keeper->setup.launch;
	sigset_t no_signals;
	sigemptyset(&no_signals);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Addresses show in comparisons and decide some branches, and a campaign is to repeat. */
	if (traced || (keeper->setup.shim_fds && launch->plan_fd >= 0))
		personality(ADDR_NO_RANDOMIZE);
	if (traced)
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
	if (confinement_enter_target(&launch->confinement, keeper->setup.shim_fds) &&
	    place_descriptors(&keeper->setup, stdin_fd) && chdir(launch->scratch.work) == 0 &&
	    sigprocmask(SIG_SETMASK, &no_signals, NULL) == 0)
		execve(launch->target.program, keeper->argv, keeper->environment);
}

static pid_t start_target(const struct keeper *keeper, int stdin_fd, bool traced, int *start_errno)
{
	/* fork would copy the page tables of a whole controller for every run. */
	volatile int cause = 0;
	// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	pid_t child = vfork();
	if (child == 0) {
		become_target(keeper, stdin_fd, traced);
		cause = errno;
		_exit(127);
	}
	// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	*start_errno = child < 0 ? errno : cause;
	return child;
}

/* With a shim, the "@@" stays for it to fill. */
static void fill_text_argument(struct keeper *keeper)
{
	const struct launch *launch = keeper->setup.launch;
	const struct target *target = &launch->target;
	struct error ignored;
	if (target->route != INPUT_AS_TEXT || keeper->setup.shim_fds ||
	    !file_read(launch->scratch.input_path, RUN_MAX_INPUT_BYTES, &keeper->input, &ignored))
		return;
	keeper->text_argument.size = 0;
	target_fill_placeholder(&keeper->text_argument,
	                        (const char *)target->args.items[target->text_arg].data,
	                        buffer_view(&keeper->input));
	keeper->argv[target->text_arg] = (char *)buffer_string(&keeper->text_argument);
}

static enum keeper_command receive(struct keeper *keeper)
{
	enum keeper_command command = KEEPER_QUIT;
	keeper->orphaned = recv(keeper->setup.channel_fd, &command, sizeof command, 0) <= 0;
	keeper->dismissed = command == KEEPER_QUIT;
	return command;
}

/* Reaps what has ended, and says whether the target has. */
static bool reap(const struct keeper *keeper, pid_t target, int *wait_status,
                 struct crash_watch *watch)
{
	struct signalfd_siginfo ignored;
	if (read(keeper->child_signal_fd, &ignored, sizeof ignored) < 0)
		return false;
	for (pid_t pid; (pid = waitpid(-1, wait_status, WNOHANG | __WALL)) > 0;) {
		if (WIFSTOPPED(*wait_status))
			crash_watch_stop(watch, target, pid, *wait_status);
		else if (pid == target)
			return true;
	}
	return false;
}

static void watch_target(struct keeper *keeper, pid_t target, struct keeper_report *report)
{
	struct crash_watch watch = { .fault_signal = 0 };
	struct pollfd events[] = {
		{ .fd = keeper->child_signal_fd, .events = POLLIN },
		{ .fd = keeper->setup.channel_fd, .events = POLLIN },
	};
	for (;;) {
		if (poll(events, COUNT_OF(events), -1) <= 0)
			continue;
		if (events[0].revents && reap(keeper, target, &report->wait_status, &watch))
			break;
		if (events[1].revents) {
			receive(keeper);
			confinement_kill(target, true);
			events[1].fd = -1;
		}
	}
	report->site = watch.site;
}

static void run_target(struct keeper *keeper, bool traced)
{
	const struct launch *launch = keeper->setup.launch;
	struct keeper_report report = { .start_errno = 0 };
	fill_text_argument(keeper);
	bool by_stdin = launch->target.route == INPUT_BY_STDIN;
	int stdin_fd =
		open(by_stdin ? launch->scratch.input_path : "/dev/null", O_RDONLY | O_CLOEXEC);
	pid_t target = start_target(keeper, stdin_fd, traced, &report.start_errno);
	if (target > 0)
		watch_target(keeper, target, &report);
	kill_descendants();
	report.stdin_offset = lseek(stdin_fd, 0, SEEK_CUR);
	close(stdin_fd);
	/* One run's flags must not be the next one's. */
	for (int stream = 0; stream < CAPTURE_STREAMS; stream++)
		fcntl(keeper->setup.output_fds[stream], F_SETFL, 0);
	send(keeper->setup.channel_fd, &report, sizeof report, MSG_NOSIGNAL);
}

/* Blocks every signal, and leaves the actions as a target should inherit them. */
static int take_signals(void)
{
	sigset_t signals;
	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void keeper_run(const struct keeper_setup *setup)
{
	const struct launch *launch = setup->launch;
	setsid();
	prctl(PR_SET_NAME, "target-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	close_inherited(setup);
	/* So that nothing opened later lands where the target's streams go. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		open("/dev/null", O_RDWR | O_CLOEXEC);
	int scratch_fd = scratch_hold(&launch->scratch);

	struct keeper keeper = {
		.setup = *setup,
		.child_signal_fd = take_signals(),
		.argv = pointers_to(&launch->target.args, 0),
		.environment = setup->shim_fds ? environment_with_shim(&launch->target.environment)
		                               : pointers_to(&launch->target.environment, 0),
	};
	if (keeper.child_signal_fd < 0 || !confinement_enter_keeper(&launch->confinement))
		_exit(EXIT_FAILURE);

	while (!keeper.dismissed) {
		enum keeper_command command = receive(&keeper);
		if (command == KEEPER_START || command == KEEPER_START_TRACED)
			run_target(&keeper, command == KEEPER_START_TRACED);
	}
	if (keeper.orphaned)
		scratch_remove_held(&launch->scratch, scratch_fd);
	_exit(EXIT_SUCCESS);
}

#include "executor/keeper.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "executor/environment.h"

enum {
	MAX_EVENTS_AT_A_TIME = 64
};

struct keeper {
	struct keeper_setup setup;
	int child_signal_fd;
	char **argv;
	char **environment;
	struct keeper_command start; /* the latest */
	struct buffer input;
	struct buffer text_argument;
	bool dismissed; /* the controller quit or died */
	bool orphaned;  /* it died */
};

static char **pointers_to(const struct bytes_list *list)
{
	char **pointers = alloc_zeroed(list->count + 1, sizeof *pointers);
	for (size_t i = 0; i < list->count; i++)
		pointers[i] = (char *)list->items[i].data;
	return pointers;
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

/* A traced thread can stop once more on its way out. */
static pid_t reap_killed(int options)
{
	int status;
	pid_t pid = waitpid(-1, &status, options | __WALL);
	if (pid > 0 && WIFSTOPPED(status))
		ptrace(PTRACE_CONT, pid, NULL, (long)SIGKILL);
	return pid;
}

/* Killing a child hands its own children to this process, for the next round. */
static void kill_descendants(void)
{
	pid_t reaped;
	while ((reaped = reap_killed(WNOHANG)) >= 0) {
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
		reap_killed(0);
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

uint64_t launch_memory_bytes(const struct launch *launch, const struct run_setting *setting)
{
	uint64_t bytes = launch->confinement.options.memory_bytes;
	bool is_limited = bytes && bytes != EXECUTOR_UNLIMITED;
	return bytes + (is_limited && setting->guard != GUARD_OFF ? GUARD_ARENA_BYTES : 0);
}

static void execute(const struct keeper *keeper)
{
	const struct target *target = &keeper->setup.launch->target;
	if (keeper->setup.shim_fds && target->needs_loader)
		fexecve(SHIM_FD_LOADER, keeper->argv, keeper->environment);
	else
		execve(target->program, keeper->argv, keeper->environment);
}

/* Runs in the child of vfork. Returns only on failure, with the cause in errno. */
static void become_target(const struct keeper *keeper, int stdin_fd)
{
	const struct launch *launch = keeper->setup.launch;
	const struct run_setting *setting = &keeper->start.setting;
	struct confinement confinement = launch->confinement;
	confinement.options.memory_bytes = launch_memory_bytes(launch, setting);
	sigset_t no_signals;
	sigemptyset(&no_signals);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Addresses show in comparisons and decide some branches, and a campaign is to repeat. */
	if (keeper->setup.shim_fds && launch->plan_fd >= 0)
		personality(ADDR_NO_RANDOMIZE);
	if (keeper->start.tracing != TRACE_NOTHING)
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
	if (confinement_enter_target(&confinement, keeper->setup.shim_fds) &&
	    place_descriptors(&keeper->setup, stdin_fd) &&
	    chdir(setting->omits_folder ? "/" : launch->scratch.work) == 0 &&
	    sigprocmask(SIG_SETMASK, &no_signals, NULL) == 0)
		execute(keeper);
}

static pid_t start_target(const struct keeper *keeper, int stdin_fd, int *start_errno)
{
	/* fork would copy the page tables of a whole controller for every run. */
	volatile int cause = 0;
	// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	pid_t child = vfork();
	if (child == 0) {
		become_target(keeper, stdin_fd);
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

static struct keeper_command receive(struct keeper *keeper)
{
	struct keeper_command command = { .kind = KEEPER_QUIT };
	keeper->orphaned = recv(keeper->setup.channel_fd, &command, sizeof command, 0) <= 0;
	keeper->dismissed = command.kind == KEEPER_QUIT;
	return command;
}

/* One start of the target. */
struct vigil {
	pid_t target;
	bool has_ended;
	uint64_t kin_deadline_us;
	struct crash_watch watch;
	struct keeper_report *report;
};

/* Grows when a process is reaped by its parent, but not when a tracer only hears of its end. */
static uint64_t reaped_usage(void)
{
	struct rusage usage = { 0 };
	getrusage(RUSAGE_CHILDREN, &usage);
	return (uint64_t)(usage.ru_minflt + usage.ru_nvcsw + usage.ru_utime.tv_usec +
	                  usage.ru_stime.tv_usec);
}

static void take_event(const struct keeper *keeper, struct vigil *vigil, const siginfo_t *event)
{
	pid_t pid = event->si_pid;
	/* A tracer hears of every process and thread, but only an orphan's status has no parent to
	 * judge it. Asking for the parent would not do: it may end between that and the wait. */
	bool may_be_orphan =
		event->si_code != CLD_TRAPPED && pid != vigil->target && !keeper->setup.shim_fds;
	uint64_t usage = may_be_orphan ? reaped_usage() : 0;
	int status;
	if (waitpid(pid, &status, WNOHANG | __WALL) != pid)
		return;
	if (WIFSTOPPED(status)) {
		crash_watch_stop(&vigil->watch, pid, status);
	} else if (pid == vigil->target) {
		vigil->report->wait_status = status;
		vigil->has_ended = true;
		vigil->kin_deadline_us =
			clock_now_us() + keeper->start.kin_patience_ms * UINT64_C(1000);
	} else if (may_be_orphan && reaped_usage() != usage) {
		vigil->report->kin = KIN_ENDED;
		vigil->report->kin_status = status ? status : vigil->report->kin_status;
	}
}

/* Deals with every process that has stopped or ended, and says whether any is left. */
static bool attend(const struct keeper *keeper, struct vigil *vigil)
{
	struct signalfd_siginfo ignored;
	if (read(keeper->child_signal_fd, &ignored, sizeof ignored) < 0)
		return true;
	for (int count = 0; count < MAX_EVENTS_AT_A_TIME; count++) {
		siginfo_t event = { .si_pid = 0 };
		if (waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
			return false;
		if (event.si_pid == 0)
			return true;
		take_event(keeper, vigil, &event);
	}
	/* A target that forks without end must not keep a command to kill it from being heard. */
	raise(SIGCHLD);
	return true;
}

static int patience_left_ms(const struct keeper *keeper, const struct vigil *vigil)
{
	if (!vigil->has_ended || keeper->start.kin_patience_ms == KEEPER_WAITS_FOR_EVER)
		return -1;
	uint64_t now_us = clock_now_us();
	return now_us < vigil->kin_deadline_us ? (int)((vigil->kin_deadline_us - now_us) / 1000)
	                                       : 0;
}

static void watch_target(struct keeper *keeper, struct vigil *vigil)
{
	struct pollfd events[] = {
		{ .fd = keeper->child_signal_fd, .events = POLLIN },
		{ .fd = keeper->setup.channel_fd, .events = POLLIN },
	};
	for (;;) {
		int patience_ms = patience_left_ms(keeper, vigil);
		if (poll(events, COUNT_OF(events), patience_ms) < 0)
			continue;
		if (events[0].revents && !attend(keeper, vigil))
			return;
		if (events[1].revents)
			receive(keeper);
		if (events[1].revents || patience_ms == 0)
			break;
	}
	if (vigil->has_ended) {
		vigil->report->kin = KIN_LINGERED;
	} else {
		vigil->report->was_killed = true;
		confinement_kill(vigil->target, true);
	}
}

static pid_t start_in_environment(struct keeper *keeper, int stdin_fd, int *start_errno)
{
	const struct launch *launch = keeper->setup.launch;
	struct bytes_list entries = { 0 };
	environment_build(&launch->target.environment, &keeper->start.setting, launch->guard_path,
	                  &entries);
	if (keeper->setup.shim_fds)
		environment_add_shim(&entries);
	keeper->environment = pointers_to(&entries);
	pid_t target = start_target(keeper, stdin_fd, start_errno);
	free(keeper->environment);
	bytes_list_finish(&entries);
	return target;
}

static void run_target(struct keeper *keeper)
{
	const struct launch *launch = keeper->setup.launch;
	struct keeper_report report = { .start_errno = 0 };
	fill_text_argument(keeper);
	bool by_stdin = launch->target.route == INPUT_BY_STDIN;
	int stdin_fd =
		open(by_stdin ? launch->scratch.input_path : "/dev/null", O_RDONLY | O_CLOEXEC);
	pid_t target = start_in_environment(keeper, stdin_fd, &report.start_errno);
	struct vigil vigil = {
		.target = target,
		.watch = { .notes = keeper->setup.notes,
		           .tracing = keeper->start.tracing,
		           .is_guarded = keeper->start.setting.guard != GUARD_OFF,
		           .first_process = keeper->setup.shim_fds ? 0 : target },
		.report = &report,
	};
	if (target > 0)
		watch_target(keeper, &vigil);
	kill_descendants();
	crash_watch_finish(&vigil.watch);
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
		.argv = pointers_to(&launch->target.args),
	};
	if (keeper.child_signal_fd < 0 ||
	    !confinement_enter_keeper(&launch->confinement, setup->shim_fds))
		_exit(EXIT_FAILURE);

	while (!keeper.dismissed) {
		keeper.start = receive(&keeper);
		if (keeper.start.kind == KEEPER_START)
			run_target(&keeper);
	}
	if (keeper.orphaned)
		scratch_remove_held(&launch->scratch, scratch_fd);
	_exit(EXIT_SUCCESS);
}

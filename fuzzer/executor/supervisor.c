#include "executor/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <seccomp.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/scratch.h"

/* A process can have only one listener. */
static struct {
	sem_t has_listener;
	int listener_fd;
	struct call_filter filter;
	struct path_policy policy;
	struct refusals *refusals;
} supervisor;

/* A filter binds only the thread that loads it, so this leaves no trace. */
static void *try_listening(void *succeeded)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	long fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
	                  &(struct sock_fprog){ 1, &allow });
	*(bool *)succeeded = fd >= 0 && close((int)fd) == 0;
	return NULL;
}

bool supervisor_is_available(void)
{
	/* A kernel with openat2 can also let a call that it has handed over go on. */
	if (syscall(SYS_openat2, AT_FDCWD, "", NULL, 0) < 0 && errno != EINVAL)
		return false;
	bool succeeded = false;
	pthread_t thread;
	if (pthread_create(&thread, NULL, try_listening, &succeeded) == 0)
		pthread_join(thread, NULL);
	return succeeded;
}

static int open_in_proc(pid_t pid, const char *name, int flags)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

/* Reads text up to the first gap in the file. False if there is none. */
static bool read_in_proc(pid_t pid, const char *name, uint64_t offset, char *text, size_t capacity)
{
	int fd = open_in_proc(pid, name, O_RDONLY);
	if (fd < 0)
		return false;
	ssize_t size = pread(fd, text, capacity - 1, (off_t)offset);
	close(fd);
	text[size > 0 ? size : 0] = '\0';
	return size > 0;
}

/* The judges give 0 to let a call go on, or else the error that it is to fail with. */
static int judge_process(pid_t pid)
{
	for (char status[512]; pid > 1;) {
		if (!read_in_proc(pid, "stat", 0, status, sizeof status))
			return ESRCH;
		/* "pid (name) S ppid", where the name may hold anything. */
		const char *name_end = strrchr(status, ')');
		pid = name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
		if (pid == getpid())
			return 0;
	}
	return EPERM;
}

/* A group lies within one session, and the target has its own. So one member speaks for all. */
static int judge_group(pid_t group)
{
	int error = ESRCH;
	DIR *processes = opendir("/proc");
	if (!processes)
		return EPERM;
	for (const struct dirent *entry; error == ESRCH && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0 && getpgid(pid) == group)
			error = judge_process(pid);
	}
	closedir(processes);
	return error;
}

static int judge_signal(pid_t receiver, bool takes_groups)
{
	if (receiver > 0)
		return judge_process(receiver);
	if (!takes_groups)
		return EINVAL;
	if (receiver == 0)
		return 0;
	return receiver == -1 || receiver == INT_MIN ? EPERM : judge_group(-receiver);
}

static void note_refusal(enum refusal_kind kind, const char *path)
{
	if (supervisor.refusals)
		refusals_add(supervisor.refusals, kind, path);
}

static int judge_truncation(pid_t caller, uint64_t address)
{
	char path[PATH_MAX], link[32];
	if (!read_in_proc(caller, "mem", address, path, sizeof path))
		return EFAULT;
	int start_fd = open_in_proc(caller, "cwd", O_PATH);
	/* The links under /proc/self would lead to this process's files, not the caller's. */
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS };
	int fd = (int)syscall(SYS_openat2, start_fd, path, &how, sizeof how);
	int error = errno == ELOOP ? EACCES : errno;
	close(start_fd);
	if (fd < 0)
		return error;
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	ssize_t size = readlink(link, path, sizeof path - 1);
	close(fd);
	path[size > 0 ? size : 0] = '\0';
	char *work = realpath(supervisor.policy.work->path, NULL);
	bool is_allowed =
		path_beneath(path, work) || path_beneath(path, supervisor.policy.writable_folder);
	free(work);
	return is_allowed ? 0 : EACCES;
}

/* The absolute path that a call names. NULL if that cannot be told from here. */
static char *read_path(const struct seccomp_notif *request, const struct path_call *call)
{
	pid_t caller = (pid_t)request->pid;
	char path[PATH_MAX], folder[PATH_MAX] = "", link[64];
	if (!read_in_proc(caller, "mem", request->data.args[call->path_arg], path, sizeof path))
		return NULL;
	/* These would lead to this process's files, not the caller's. */
	if (path_beneath(path, "/proc") || path_beneath(path, "/dev/fd") ||
	    strncmp(path, "/dev/std", strlen("/dev/std")) == 0)
		return NULL;
	if (path[0] == '/')
		return alloc_format("%s", path);
	int fd = call->folder_arg == PATH_NO_ARG ? AT_FDCWD
	                                         : (int)request->data.args[call->folder_arg];
	if (fd == AT_FDCWD)
		snprintf(link, sizeof link, "/proc/%d/cwd", caller);
	else
		snprintf(link, sizeof link, "/proc/%d/fd/%d", caller, fd);
	return readlink(link, folder, sizeof folder - 1) > 0 ? alloc_format("%s/%s", folder, path)
	                                                     : NULL;
}

/* Gives the caller's new descriptor, or -1. */
static int open_for_caller(const struct seccomp_notif *request, const char *path, int flags)
{
	int fd = open(path, (flags & ~O_CREAT) | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -1;
	struct seccomp_notif_addfd gift = { .id = request->id,
		                            .srcfd = (uint32_t)fd,
		                            .newfd_flags = (uint32_t)(flags & O_CLOEXEC) };
	int theirs = ioctl(supervisor.listener_fd, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
	close(fd);
	return theirs;
}

static void attend_to_change(const struct seccomp_notif *request, const struct path_call *call,
                             __s64 *result)
{
	char *path = read_path(request, call);
	if (!path)
		return;
	bool opens = call->flags_arg != PATH_NO_ARG;
	int flags = opens ? (int)request->data.args[call->flags_arg] : 0;
	struct path_ruling ruling = path_rule_on(&supervisor.policy, path,
	                                         flags & O_TRUNC ? MIRROR_OVERWRITE : call->change);
	if (opens && ruling.copy)
		*result = open_for_caller(request, ruling.copy, flags);
	/* Programs make sure of a folder by making it, which is no loss if it is there. */
	struct stat info;
	bool is_moot = strncmp(call->name, "mkdir", strlen("mkdir")) == 0
	                       ? stat(path, &info) == 0
	                       : strstr(call->name, "unlink") && lstat(path, &info) != 0;
	if (ruling.outside && *result < 0 && !is_moot)
		note_refusal(REFUSED_WRITE, ruling.outside);
	free(ruling.outside);
	free(ruling.copy);
	free(path);
}

static int judge_named_call(const struct seccomp_notif *request, const char *name, __s64 *result)
{
	const __u64 *args = request->data.args;
	if (strstr(name, "socket")) {
		bool is_local = args[0] == AF_UNIX || args[0] == AF_NETLINK;
		note_refusal(is_local ? REFUSED_LOCAL_SOCKET : REFUSED_NETWORK, "");
		return EACCES;
	}
	if (strstr(name, "kill") || strstr(name, "sigqueue")) {
		int error = judge_signal((pid_t)args[0], strcmp(name, "kill") == 0);
		if (error == EPERM)
			note_refusal(REFUSED_SIGNAL, "");
		return supervisor.filter.guards_signals ? error : 0;
	}
	for (const struct path_call *call = path_calls; call->name; call++)
		if (strcmp(call->name, name) == 0)
			attend_to_change(request, call, result);
	return supervisor.filter.guards_truncation && strstr(name, "truncate")
	               ? judge_truncation((pid_t)request->pid, args[0])
	               : 0;
}

/* May also answer the call in the kernel's place, by setting *result. */
static int judge_call(const struct seccomp_notif *request, __s64 *result)
{
	char *name = seccomp_syscall_resolve_num_arch(request->data.arch, request->data.nr);
	int error = name ? judge_named_call(request, name, result) : EPERM;
	free(name);
	return error;
}

static void *serve(void *unused)
{
	while (sem_wait(&supervisor.has_listener) != 0)
		;
	for (;;) {
		struct seccomp_notif request = { 0 };
		if (ioctl(supervisor.listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) {
			/* ENOENT is for a caller that was killed while it waited. */
			if (errno == ENOENT || errno == EINTR)
				continue;
			break;
		}
		struct seccomp_notif_resp response = { .id = request.id, .val = -1 };
		response.error = -judge_call(&request, &response.val);
		if (response.val < 0) {
			response.val = 0;
			response.flags =
				response.error ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		}
		ioctl(supervisor.listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &response);
	}
	/* Calls then fail, where they would wait for ever. */
	close(supervisor.listener_fd);
	return unused;
}

bool supervisor_start(const struct call_filter *filter, struct path_policy policy,
                      struct refusals *refusals)
{
	supervisor.filter = *filter;
	supervisor.policy = policy;
	supervisor.refusals = refusals;
	if (policy.writable_folder)
		supervisor.policy.writable_folder = realpath(policy.writable_folder, NULL);
	pthread_t thread;
	return sem_init(&supervisor.has_listener, 0, 0) == 0 &&
	       pthread_create(&thread, NULL, serve, NULL) == 0;
}

void supervisor_listen(int listener_fd)
{
	supervisor.listener_fd = listener_fd;
	sem_post(&supervisor.has_listener);
}

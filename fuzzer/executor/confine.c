#include "executor/confine.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/supervisor.h"
#include "forkserver/protocol.h"

#define DEFAULT_FILE_BYTES ((uint64_t)64 << 20)
/* Newer than Debian 12's headers. */
#define ACCESS_REFER ((uint64_t)1 << 13)
#define ACCESS_TRUNCATE ((uint64_t)1 << 14)
#define SCOPE_SIGNAL ((uint64_t)1 << 1)

enum {
	ABI_WITH_REFER = 2,
	ABI_WITH_TRUNCATE = 3,
	ABI_WITH_SCOPES = 6,
	EXTRA_TASKS = 1024,
};

struct ruleset_attributes {
	uint64_t handled_access_fs;
	uint64_t handled_access_net;
	uint64_t scoped;
};

static void notice(const struct executor_options *options, const char *line)
{
	if (options->notice)
		options->notice(options->notice_context, line);
}

static uint64_t file_limit(const struct confinement_options *options)
{
	return options->file_bytes ? options->file_bytes : DEFAULT_FILE_BYTES;
}

static uint64_t write_access(long abi)
{
	return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
	       LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
	       LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
	       LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
	       LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
	       (abi >= ABI_WITH_REFER ? ACCESS_REFER : 0) |
	       (abi >= ABI_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
}

static void allow_beneath(int ruleset_fd, const char *path, uint64_t access)
{
	struct landlock_path_beneath_attr rule = { access, open(path, O_PATH | O_CLOEXEC) };
	if (rule.parent_fd < 0)
		return;
	syscall(SYS_landlock_add_rule, ruleset_fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
	close(rule.parent_fd);
}

static int create_ruleset(const struct confinement_options *options, long abi, const char *folder)
{
	struct ruleset_attributes attributes = {
		.handled_access_fs = options->allow_writes ? 0 : write_access(abi),
		.scoped = options->allow_signals || abi < ABI_WITH_SCOPES ? 0 : SCOPE_SIGNAL,
	};
	int fd = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
	if (fd < 0 || options->allow_writes)
		return fd;
	allow_beneath(fd, folder, attributes.handled_access_fs);
	if (options->writable_folder)
		allow_beneath(fd, options->writable_folder, attributes.handled_access_fs);
	for (const char *const *sink = path_sinks; *sink; sink++)
		allow_beneath(fd, *sink, LANDLOCK_ACCESS_FS_WRITE_FILE);
	return fd;
}

static void tell_of_gaps(const struct confinement *confinement,
                         const struct executor_options *options)
{
	const struct call_filter *filter = &confinement->filter;
	if (!confinement->options.allow_writes && confinement->ruleset_fd < 0)
		notice(options, "this kernel has no Landlock, so the target can write wherever you "
		                "can; fuzz it as a user who owns nothing");
	if (!call_filter_is_available()) {
		const char *const gaps[] = {
			filter->closes_network ? "use the network" : NULL,
			filter->keeps_attributes
				? "change the modes, owners and times of your files"
				: NULL,
			filter->guards_truncation ? "truncate your files" : NULL,
			filter->guards_signals ? "signal other processes" : NULL,
		};
		for (size_t i = 0; i < COUNT_OF(gaps); i++) {
			if (!gaps[i])
				continue;
			char *line = alloc_format(
				"this kernel has no seccomp filters, so the target can %s",
				gaps[i]);
			notice(options, line);
			free(line);
		}
		return;
	}
	if (filter->guards_signals && !filter->has_supervisor)
		notice(options, "this kernel cannot keep signals inside the target's tree, so the "
		                "target is refused kill(2) altogether, and a crash that it raises "
		                "that way is missed; it can "
		                "still signal others by tgkill(2) and sigqueue(3)");
	if (filter->guards_truncation && !filter->has_supervisor)
		notice(options,
		       "this kernel cannot keep truncate(2) inside the scratch folder, so the "
		       "target is refused it altogether");
}

uint64_t confinement_data_limit(uint64_t machine_bytes)
{
	/* The JVM starts with a heap of a 64th of the machine's memory, and needs room beside it.
	 */
	return size_max((uint64_t)2 << 30, machine_bytes / 16);
}

bool confinement_init(struct confinement *confinement, const struct executor_options *options,
                      const struct mirror *work, struct error *err)
{
	void *refusals = mmap(NULL, sizeof *confinement->refusals, PROT_READ | PROT_WRITE,
	                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (refusals == MAP_FAILED)
		return fail_errno(err, "cannot map the memory to share with the target's keeper");
	const struct confinement_options *wanted = &options->confinement;
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct sysinfo machine = { 0 };
	sysinfo(&machine);
	*confinement = (struct confinement){
		.options = *wanted,
		.ruleset_fd = abi > 0 ? create_ruleset(wanted, abi, work->path) : -1,
		.work = work,
		.argv = options->argv,
		.refusals = refusals,
		.data_limit = confinement_data_limit((uint64_t)machine.totalram * machine.mem_unit),
		.task_limit = (uint64_t)machine.procs + EXTRA_TASKS,
	};
	struct call_filter *filter = &confinement->filter;
	*filter = (struct call_filter){
		.closes_network = !wanted->allow_network,
		.keeps_attributes = !wanted->allow_writes,
		.guards_signals = !wanted->allow_signals &&
		                  (abi < ABI_WITH_SCOPES || confinement->ruleset_fd < 0),
		.guards_truncation = !wanted->allow_writes && abi < ABI_WITH_TRUNCATE &&
		                     confinement->ruleset_fd >= 0,
	};
	filter->has_supervisor = supervisor_is_available();
	filter->shows_changes = filter->has_supervisor && !wanted->allow_writes;
	tell_of_gaps(confinement, options);
	return true;
}

void confinement_finish(struct confinement *confinement)
{
	if (confinement->ruleset_fd >= 0)
		close(confinement->ruleset_fd);
	confinement->ruleset_fd = -1;
	if (confinement->refusals)
		munmap(confinement->refusals, sizeof *confinement->refusals);
	confinement->refusals = NULL;
}

/* Root keeps its reach over files, which Landlock bounds, and loses its powers over the machine. */
static bool drop_capabilities(const struct confinement_options *options)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];
	if (syscall(SYS_capget, &header, sets) != 0)
		return false;
	uint32_t kept = 1 << CAP_DAC_READ_SEARCH | 1 << CAP_DAC_OVERRIDE;
	if (options->allow_network)
		kept |= 1 << CAP_NET_BIND_SERVICE | 1 << CAP_NET_RAW;
	sets[0].permitted &= kept;
	/* An exec by root would otherwise count as a gain of rights, and the kernel would turn the
	 * randomising of addresses back on. Other users are refused this, and do not need it. */
	for (unsigned bit = 0; bit < 64; bit++)
		if (!((uint64_t)sets[0].permitted >> bit & 1))
			prctl(PR_CAPBSET_DROP, bit, 0, 0, 0);
	sets[0].effective &= kept;
	sets[0].inheritable &= kept;
	sets[1] = (struct __user_cap_data_struct){ 0 };
	return syscall(SYS_capset, &header, sets) == 0;
}

bool confinement_enter_keeper(const struct confinement *confinement, bool with_shim)
{
	/* This also stops an exec by root from bringing the capabilities back. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    !drop_capabilities(&confinement->options))
		return false;
	if (!call_filter_is_available())
		return true;
	const struct confinement_options *options = &confinement->options;
	struct call_filter filter = confinement->filter;
	/* Servers are spared the time that it takes to note what is refused anyway. */
	filter.shows_sockets = filter.has_supervisor && !with_shim && filter.closes_network;
	filter.shows_signals = filter.has_supervisor && !with_shim && !options->allow_signals;
	filter.has_supervisor &= filter.shows_changes || filter.shows_sockets ||
	                         filter.shows_signals || filter.guards_signals;
	struct path_policy policy = { confinement->work, options->writable_folder,
		                      confinement->argv, file_limit(options) };
	int listener_fd = -1;
	if (filter.has_supervisor &&
	    !supervisor_start(&filter, policy, with_shim ? NULL : confinement->refusals))
		return false;
	if (!call_filter_load(&filter, &listener_fd))
		return false;
	if (filter.has_supervisor)
		supervisor_listen(listener_fd);
	return true;
}

/* Never raises a hard limit. */
static bool limit(__rlimit_resource_t resource, uint64_t soft, uint64_t slack)
{
	struct rlimit now;
	if (soft == EXECUTOR_UNLIMITED)
		return true;
	if (getrlimit(resource, &now) != 0)
		return false;
	now.rlim_max = soft + slack < now.rlim_max ? soft + slack : now.rlim_max;
	now.rlim_cur = soft < now.rlim_max ? soft : now.rlim_max;
	return setrlimit(resource, &now) == 0;
}

bool confinement_enter_target(const struct confinement *confinement, bool with_shim)
{
	const struct confinement_options *options = &confinement->options;
	/* Runtimes reserve far more address space than they use, so the default spares that. */
	bool memory_limited = options->memory_bytes
	                              ? limit(RLIMIT_AS, options->memory_bytes,
	                                      with_shim ? SHIM_MEMORY_SLACK_BYTES : 0)
	                              : limit(RLIMIT_DATA, confinement->data_limit, 0);
	/* A core_pattern that is a pipe ignores a limit of 0, but honours one of 1. */
	return memory_limited &&
	       limit(RLIMIT_CORE, options->allow_core_files ? EXECUTOR_UNLIMITED : 1, 0) &&
	       limit(RLIMIT_FSIZE, file_limit(options), 0) &&
	       limit(RLIMIT_NPROC, confinement->task_limit, 0) &&
	       (confinement->ruleset_fd < 0 ||
	        syscall(SYS_landlock_restrict_self, confinement->ruleset_fd, 0) == 0);
}

void confinement_kill(pid_t child, bool whole_group)
{
	if (child > 1)
		syscall(SYS_kill, (long)(whole_group ? -child : child), (long)SIGKILL,
		        (long)CALL_FILTER_KEEPER_MARK);
}

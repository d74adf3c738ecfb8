#include "executor/confine.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/alloc.h"
#include "forkserver/protocol.h"

#define DEFAULT_DATA_BYTES ((uint64_t)2 << 30)
#define DEFAULT_FILE_BYTES ((uint64_t)64 << 20)
/* Newer than Debian 12's headers. */
#define ACCESS_REFER ((uint64_t)1 << 13)
#define ACCESS_TRUNCATE ((uint64_t)1 << 14)
#define SCOPE_SIGNAL ((uint64_t)1 << 1)

enum {
	ABI_WITH_REFER = 2,
	ABI_WITH_TRUNCATE = 3,
	ABI_WITH_SCOPES = 6,
	FCHMODAT2_NUMBER = 452,
	EXTRA_TASKS = 1024,
	/* In kill's unused third argument, it lets a keeper through its own filter. */
	KEEPER_MARK = 0x6b656570,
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
	static const char *const sinks[] = { "/dev/null", "/dev/zero", "/dev/full", "/dev/tty" };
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
	for (size_t i = 0; i < COUNT_OF(sinks); i++)
		allow_beneath(fd, sinks[i], LANDLOCK_ACCESS_FS_WRITE_FILE);
	return fd;
}

static bool has_seccomp(void)
{
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0 && errno == EFAULT;
}

void confinement_init(struct confinement *confinement, const struct executor_options *options,
                      const char *work_folder)
{
	const struct confinement_options *wanted = &options->confinement;
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct sysinfo machine = { 0 };
	sysinfo(&machine);
	*confinement = (struct confinement){
		.options = *wanted,
		.ruleset_fd = abi > 0 ? create_ruleset(wanted, abi, work_folder) : -1,
		.refuse_kill = !wanted->allow_signals && abi < ABI_WITH_SCOPES,
		.task_limit = (uint64_t)machine.procs + EXTRA_TASKS,
	};

	if (!wanted->allow_writes && confinement->ruleset_fd < 0)
		notice(options, "this kernel has no Landlock, so the target can write wherever you "
		                "can; fuzz it as a user who owns nothing");
	if (!has_seccomp() && (!wanted->allow_network || confinement->refuse_kill))
		notice(options, "this kernel has no seccomp filters, so the target can use the "
		                "network and may signal other processes");
	else if (confinement->refuse_kill)
		notice(options, "this kernel cannot keep signals inside the target's tree, so the "
		                "target is refused kill(2) altogether");
}

void confinement_finish(struct confinement *confinement)
{
	if (confinement->ruleset_fd >= 0)
		close(confinement->ruleset_fd);
	confinement->ruleset_fd = -1;
}

/* Landlock does not cover these. They report success, since programs make them on their own files
 * and would otherwise fail. */
static void ignore_attribute_changes(scmp_filter_ctx filter)
{
	static const char *const calls[] = {
		"chmod",     "fchmod",    "fchmodat",    "chown",        "fchown",       "lchown",
		"fchownat",  "utime",     "utimes",      "futimesat",    "utimensat",    "setxattr",
		"lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr",
	};
	for (size_t i = 0; i < COUNT_OF(calls); i++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), seccomp_syscall_resolve_name(calls[i]),
		                 0);
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), FCHMODAT2_NUMBER, 0);
}

static bool load_filter(const struct confinement *confinement)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	if (!filter)
		return false;
	/* Without this, some kernels slow a filtered process down to guard against Spectre. */
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
	if (seccomp_arch_native() == SCMP_ARCH_X86_64)
		seccomp_arch_add(filter, SCMP_ARCH_X86);
	else if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
		seccomp_arch_add(filter, SCMP_ARCH_ARM);

	if (!confinement->options.allow_network) {
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socket), 0);
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
	}
	if (!confinement->options.allow_writes)
		ignore_attribute_changes(filter);
	if (confinement->refuse_kill)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(kill), 2,
		                 SCMP_A1(SCMP_CMP_NE, 0), SCMP_A2(SCMP_CMP_NE, KEEPER_MARK));
	bool loaded = seccomp_load(filter) == 0;
	seccomp_release(filter);
	return loaded;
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

bool confinement_enter_keeper(const struct confinement *confinement)
{
	/* This also stops an exec by root from bringing the capabilities back. */
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       drop_capabilities(&confinement->options) &&
	       (!has_seccomp() || load_filter(confinement));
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
	bool memory_limited = options->memory_bytes ? limit(RLIMIT_AS, options->memory_bytes,
	                                                    with_shim ? SHIM_MEMORY_SLACK_BYTES : 0)
	                                            : limit(RLIMIT_DATA, DEFAULT_DATA_BYTES, 0);
	/* A core_pattern that is a pipe ignores a limit of 0, but honours one of 1. */
	return memory_limited &&
	       limit(RLIMIT_CORE, options->allow_core_files ? EXECUTOR_UNLIMITED : 1, 0) &&
	       limit(RLIMIT_FSIZE, options->file_bytes ? options->file_bytes : DEFAULT_FILE_BYTES,
	             0) &&
	       limit(RLIMIT_NPROC, confinement->task_limit, 0) &&
	       (confinement->ruleset_fd < 0 ||
	        syscall(SYS_landlock_restrict_self, confinement->ruleset_fd, 0) == 0);
}

void confinement_kill(pid_t child, bool whole_group)
{
	if (child > 1)
		syscall(SYS_kill, (long)(whole_group ? -child : child), (long)SIGKILL,
		        (long)KEEPER_MARK);
}

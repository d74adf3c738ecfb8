#include "executor/call_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/net.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/path_changes.h"
#include "forkserver/protocol.h"

/* Calls that libseccomp may not know. New calls have one number on x86, Arm and most others. */
enum {
	CALL_FCHMODAT2 = 452,
	CALL_SETXATTRAT = 463,
	CALL_REMOVEXATTRAT = 466,
	CALL_FILE_SETATTR = 469,
	LAST_REVIEWED_CALL = CALL_FILE_SETATTR,
	/* From here up are the ranges of other ABIs, and Arm's private calls. */
	COMMON_CALLS_END = 1024,
	SOCKET_TYPE_MASK = 0xf,
};

#define INT_EQUALS(argument, value) \
	SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, (uint32_t)(value))

bool call_filter_is_available(void)
{
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0 && errno == EFAULT;
}

static void add_rules(scmp_filter_ctx filter, uint32_t action, const char *const *calls,
                      size_t count)
{
	for (size_t i = 0; i < count; i++)
		seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(calls[i]), 0);
}

/* A pair of streams reaches only itself. One of datagram sockets can send to any address, and a
 * filter cannot see the address in sendmsg, nor any argument in socketcall. */
static void close_network(scmp_filter_ctx filter, bool shows_sockets)
{
	static const char *const calls[] = { "connect", "bind" };
	static const unsigned datagram_types[] = { SOCK_DGRAM, SOCK_RAW };
	const uint32_t refuse = SCMP_ACT_ERRNO(EACCES);
	add_rules(filter, refuse, calls, COUNT_OF(calls));
	seccomp_rule_add(filter, shows_sockets ? SCMP_ACT_NOTIFY : refuse, SCMP_SYS(socket), 0);
	seccomp_rule_add(filter, refuse, SCMP_SYS(socketcall), 1,
	                 SCMP_A0(SCMP_CMP_EQ, SYS_SOCKETPAIR));
	seccomp_rule_add(filter, refuse, SCMP_SYS(socketpair), 1, SCMP_A0(SCMP_CMP_NE, AF_UNIX));
	for (size_t i = 0; i < COUNT_OF(datagram_types); i++)
		seccomp_rule_add(filter, refuse, SCMP_SYS(socketpair), 1,
		                 SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, datagram_types[i]));
}

/* Landlock does not cover these. They report success, since programs make them on their own files
 * and would otherwise fail. */
static void ignore_attribute_changes(scmp_filter_ctx filter)
{
	static const char *const calls[] = {
		"chmod",        "fchmod",    "fchmodat",  "chown",       "fchown",
		"lchown",       "chown32",   "fchown32",  "lchown32",    "fchownat",
		"utime",        "utimes",    "futimesat", "utimensat",   "utimensat_time64",
		"setxattr",     "lsetxattr", "fsetxattr", "removexattr", "lremovexattr",
		"fremovexattr",
	};
	/* These work on a descriptor that is open only to read. */
	static const unsigned long requests[] = {
		FS_IOC_SETFLAGS,
		FS_IOC32_SETFLAGS,
		FS_IOC_SETVERSION,
		FS_IOC32_SETVERSION,
		FS_IOC_FSSETXATTR,
		FS_IOC_ENABLE_VERITY,
		FS_IOC_SET_ENCRYPTION_POLICY,
	};
	add_rules(filter, SCMP_ACT_ERRNO(0), calls, COUNT_OF(calls));
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(ioctl), 1,
		                 INT_EQUALS(1, requests[i]));
}

static void filter_kill(scmp_filter_ctx filter, uint32_t action)
{
	seccomp_rule_add(filter, action, SCMP_SYS(kill), 2, SCMP_A1(SCMP_CMP_NE, 0),
	                 SCMP_A2(SCMP_CMP_NE, CALL_FILTER_KEEPER_MARK));
}

static void guard_signals(scmp_filter_ctx filter, bool has_supervisor)
{
	static const char *const calls[] = { "tkill", "tgkill", "rt_sigqueueinfo",
		                             "rt_tgsigqueueinfo" };
	filter_kill(filter, has_supervisor ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(EPERM));
	/* Programs then fall back on kill. */
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(pidfd_send_signal), 0);
	/* abort and raise need these, so they cannot be refused outright. */
	if (has_supervisor)
		add_rules(filter, SCMP_ACT_NOTIFY, calls, COUNT_OF(calls));
}

/* ftruncate and fallocate need a descriptor that is open to write, which Landlock does control. */
static void guard_truncation(scmp_filter_ctx filter, bool has_supervisor)
{
	static const char *const calls[] = { "truncate", "truncate64" };
	static const unsigned unwritable_modes[] = { O_RDONLY, O_ACCMODE };
	const uint32_t refuse = SCMP_ACT_ERRNO(EACCES);
	if (!has_supervisor)
		add_rules(filter, refuse, calls, COUNT_OF(calls));
	for (size_t i = 0; i < COUNT_OF(unwritable_modes); i++) {
		unsigned flags = unwritable_modes[i] | O_TRUNC;
		seccomp_rule_add(filter, refuse, SCMP_SYS(open), 1,
		                 SCMP_A1(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, flags));
		seccomp_rule_add(filter, refuse, SCMP_SYS(openat), 1,
		                 SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, flags));
		seccomp_rule_add(filter, refuse, SCMP_SYS(open_by_handle_at), 1,
		                 SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, flags));
	}
	/* Its flags are out of sight. Programs then fall back on openat. */
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(openat2), 0);
}

static void show_changes(scmp_filter_ctx filter)
{
	static const unsigned writing_modes[] = { O_WRONLY, O_RDWR };
	for (const struct path_call *call = path_calls; call->name; call++) {
		int number = seccomp_syscall_resolve_name(call->name);
		if (call->flags_arg == PATH_NO_ARG)
			seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
		for (size_t i = 0; call->flags_arg != PATH_NO_ARG && i < COUNT_OF(writing_modes);
		     i++)
			seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 2,
			                 SCMP_CMP((unsigned)call->flags_arg, SCMP_CMP_MASKED_EQ,
			                          O_ACCMODE, writing_modes[i]),
			                 SCMP_A4(SCMP_CMP_NE, SHIM_HARMLESS_OPEN_MARK));
	}
}

/* A call that is newer than this file could do anything. It fails as on an older kernel, which
 * programs are ready for. */
static bool filter_new_calls(bool keeps_attributes)
{
	struct sock_filter program[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_FCHMODAT2, 7, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_SETXATTRAT, 6, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_REMOVEXATTRAT, 5, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_FILE_SETATTR, 4, 0),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, COMMON_CALLS_END, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_REVIEWED_CALL, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, keeps_attributes ? SECCOMP_RET_ERRNO : SECCOMP_RET_ALLOW),
	};
	struct sock_fprog whole = { COUNT_OF(program), program };
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
	               &whole) == 0 ||
	       syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &whole) == 0;
}

bool call_filter_load(const struct call_filter *wanted, int *listener_fd)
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

	if (wanted->closes_network)
		close_network(filter, wanted->shows_sockets);
	if (wanted->keeps_attributes)
		ignore_attribute_changes(filter);
	if (wanted->guards_signals)
		guard_signals(filter, wanted->has_supervisor);
	else if (wanted->shows_signals)
		filter_kill(filter, SCMP_ACT_NOTIFY);
	if (wanted->shows_changes)
		show_changes(filter);
	if (wanted->guards_truncation)
		guard_truncation(filter, wanted->has_supervisor);
	bool confines = wanted->closes_network || wanted->keeps_attributes;
	/* What goes through a ring passes no filter. */
	if (confines)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
	bool loaded = seccomp_load(filter) == 0;
	if (wanted->has_supervisor)
		*listener_fd = seccomp_notify_fd(filter);
	seccomp_release(filter);
	return loaded && (!confines || filter_new_calls(wanted->keeps_attributes));
}

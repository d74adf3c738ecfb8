/* Reaches for a file, a local socket or a process in one of many ways. The input is the way's name,
 * a space and the operand. Exits 0 if the call reported success, and otherwise with its error. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "toy.h"

enum {
	CALL_FCHMODAT2 = 452,
	CALL_SETXATTRAT = 463,
	CALL_REMOVEXATTRAT = 466,
	CALL_FILE_SETATTR = 469,
	CALL_AFTER_THOSE = 470,
	NOT_A_WAY = -2,
};

static bool is(const char *way)
{
	return strcmp(toy_text, way) == 0;
}

static long change_size(const char *path)
{
	struct open_how how = { .flags = O_RDONLY | O_TRUNC };
	char link[32];
	if (is("truncate"))
		return truncate(path, 0);
	if (is("truncate-new"))
		return creat(path, 0600) < 0 ? -1 : truncate(path, 1);
	if (is("truncate-link"))
		return symlink(path, "link") < 0 ? -1 : truncate("link", 0);
	if (is("truncate-descriptor")) {
		snprintf(link, sizeof link, "/proc/self/fd/%d", open(path, O_RDONLY));
		return truncate(link, 0);
	}
	if (is("open-to-read"))
		return open(path, O_RDONLY | O_TRUNC);
	if (is("open-for-neither"))
		return open(path, O_ACCMODE | O_TRUNC);
	if (is("open-to-write"))
		return open(path, O_WRONLY | O_TRUNC);
	if (is("openat2"))
		return syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
	if (is("ftruncate"))
		return ftruncate(open(path, O_RDWR), 0);
	if (is("fallocate"))
		return fallocate(open(path, O_RDWR), 0, 0, 100);
	return NOT_A_WAY;
}

static long change_attributes(const char *path)
{
	const uint64_t value[] = { (uintptr_t) "x", 1 };
	const uint64_t attributes[3] = { FS_XFLAG_NODUMP };
	int flags = 0;
	if (is("fchmodat2"))
		return syscall(CALL_FCHMODAT2, AT_FDCWD, path, 0, 0);
	if (is("setxattrat"))
		return syscall(CALL_SETXATTRAT, AT_FDCWD, path, 0, "user.added", value,
		               sizeof value);
	if (is("removexattrat"))
		return syscall(CALL_REMOVEXATTRAT, AT_FDCWD, path, 0, "user.kept");
	if (is("file_setattr"))
		return syscall(CALL_FILE_SETATTR, AT_FDCWD, path, attributes, sizeof attributes, 0);
	if (is("set-flags")) {
		ioctl(open(path, O_RDONLY), FS_IOC_GETFLAGS, &flags);
		flags |= FS_NODUMP_FL;
		return ioctl(open(path, O_RDONLY), FS_IOC_SETFLAGS, &flags);
	}
	return is("newer-call") ? syscall(CALL_AFTER_THOSE, 0, 0, 0, 0) : NOT_A_WAY;
}

static long send_from_pair(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	strncpy(address.sun_path, path, sizeof address.sun_path - 1);
	struct iovec part = { toy_text, 1 };
	struct mmsghdr message = { .msg_hdr = { &address, sizeof address, &part, 1, NULL, 0, 0 } };
	int ends[2];
	int type = is("pair-streams") ? SOCK_STREAM : is("pair-raw") ? SOCK_RAW : SOCK_DGRAM;
	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	if (is("pair-streams"))
		return send(ends[0], "x", 1, 0) < 0 ? -1 : recv(ends[1], toy_text, 1, 0);
	if (is("pair-sendmsg"))
		return sendmsg(ends[0], &message.msg_hdr, 0);
	if (is("pair-sendmmsg"))
		return sendmmsg(ends[0], &message, 1, 0);
	if (is("pair-connect"))
		return connect(ends[0], (struct sockaddr *)&address, sizeof address) < 0
		               ? -1
		               : write(ends[0], "x", 1);
	return sendto(ends[0], "x", 1, 0, (struct sockaddr *)&address, sizeof address);
}

static long send_signal(pid_t pid)
{
	siginfo_t info = { .si_code = SI_QUEUE };
	if (pid <= 1)
		return NOT_A_WAY;
	if (is("kill"))
		return kill(pid, SIGTERM);
	if (is("killpg"))
		return killpg(pid, SIGTERM);
	if (is("tkill"))
		return syscall(SYS_tkill, pid, SIGTERM);
	if (is("tgkill"))
		return tgkill(pid, pid, SIGTERM);
	if (is("sigqueue"))
		return sigqueue(pid, SIGTERM, (union sigval){ 0 });
	if (is("tgsigqueue"))
		return syscall(SYS_rt_tgsigqueueinfo, pid, pid, SIGTERM, &info);
	if (is("pidfd"))
		return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, pid, 0), SIGTERM,
		               NULL, 0);
	return NOT_A_WAY;
}

int main(void)
{
	toy_read(STDIN_FILENO);
	char *operand = strchr(toy_text, ' ');
	if (!operand)
		return toy_judge();
	*operand++ = '\0';
	long result = strstr(toy_text, "pair-") ? send_from_pair(operand) : change_size(operand);
	if (result == NOT_A_WAY)
		result = change_attributes(operand);
	if (result == NOT_A_WAY)
		result = send_signal((pid_t)strtol(operand, NULL, 10));
	toy_require(result != NOT_A_WAY, "the way's name");
	return result < 0 ? errno : 0;
}

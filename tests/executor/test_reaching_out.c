/* Each way round a limit is closed, on this kernel and on older ones. The same ways are then tried
 * with the limit lifted, to show that they would have worked. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tests/executor/old_landlock.h"
#include "tests/executor/rig.h"

enum {
	ABI_OF_THIS_KERNEL = 0,
	ABI_WITHOUT_TRUNCATE = 2,
	ABI_WITHOUT_SCOPES = 4,
};

/* The limits are the keeper's, and so the same under every executor. */
static struct executor *open_reacher(struct confinement_options lifted)
{
	static const char *argv[2];
	argv[0] = hazard("reaches_out");
	return open_executor((struct executor_options){
		.argv = (char *const *)argv,
		.kind = EXECUTOR_SPAWN,
		.confinement = lifted,
		.notice = skip_if_unconfined,
	});
}

/* Returns the call's error, or 0. */
static int reach(struct executor *executor, const char *way, const char *operand)
{
	char text[4096];
	snprintf(text, sizeof text, "%s %s", way, operand);
	struct observation seen = run_text(executor, text);
	cr_assert(seen.end == RUN_EXITED && seen.err.size == 0, "%s", text);
	return seen.code;
}

static void expect_sizes_kept(long abi)
{
	const char *const *ways =
		LIST("truncate", "truncate-link", "truncate-descriptor", "open-to-read",
	             "open-for-neither", "open-to-write", "openat2", "ftruncate");
	const char *folder = sandbox_path("open");
	cr_assert_eq(mkdir(folder, 0700), 0);
	pretend_landlock_abi(abi);
	struct executor *confined =
		open_reacher((struct confinement_options){ .writable_folder = folder });
	struct executor *lifted =
		open_reacher((struct confinement_options){ .allow_writes = true });
	for (; *ways; ways++) {
		/* Its name starts as the writable folder's does. */
		const char *canary = sandbox_write("opening", bytes_of_string("alive"));
		cr_assert_neq(reach(confined, *ways, canary), 0, "%s", *ways);
		cr_assert_neq(reach(confined, "fallocate", canary), 0);
		cr_assert_eq(sandbox_read(canary).size, 5, "%s", *ways);
		cr_assert_eq(reach(lifted, *ways, canary), 0, "%s", *ways);
		cr_assert_eq(sandbox_read(canary).size, 0, "%s", *ways);
	}
	cr_assert_eq(reach(confined, "truncate-new", "own"), 0);
	cr_assert_eq(reach(confined, "truncate-new", sandbox_path("open/new")), 0);
	cr_assert_eq(sandbox_read(sandbox_path("open/new")).size, 1);
	cr_assert_eq(reach(confined, "truncate", "missing"), ENOENT);
	executor_destroy(lifted);
	executor_destroy(confined);
}

Test(reaching_out, a_file_outside_keeps_its_size)
{
	expect_sizes_kept(ABI_OF_THIS_KERNEL);
}

Test(reaching_out, a_file_outside_keeps_its_size_where_landlock_ignores_truncation)
{
	expect_sizes_kept(ABI_WITHOUT_TRUNCATE);
}

struct attributes {
	mode_t mode;
	int flags;
	char names[64];
};

static struct attributes attributes_of(const char *path)
{
	struct attributes attributes = { 0 };
	struct stat info;
	int fd = open(path, O_RDONLY);
	cr_assert_eq(stat(path, &info), 0);
	attributes.mode = info.st_mode;
	ioctl(fd, FS_IOC_GETFLAGS, &attributes.flags);
	listxattr(path, attributes.names, sizeof attributes.names);
	close(fd);
	return attributes;
}

static bool still_has(const char *path, struct attributes before)
{
	struct attributes now = attributes_of(path);
	return memcmp(&now, &before, sizeof now) == 0;
}

Test(reaching_out, a_file_outside_keeps_its_attributes)
{
	struct executor *confined = open_reacher((struct confinement_options){ 0 });
	struct executor *lifted =
		open_reacher((struct confinement_options){ .allow_writes = true });
	for (const char *const *way =
	             LIST("fchmodat2", "setxattrat", "removexattrat", "file_setattr", "set-flags");
	     *way; way++) {
		const char *canary = sandbox_write(*way, bytes_of_string("alive"));
		setxattr(canary, "user.kept", "x", 1, 0);
		struct attributes before = attributes_of(canary);
		cr_assert_eq(reach(confined, *way, canary), 0, "%s", *way);
		cr_assert(still_has(canary, before), "%s", *way);
		/* This kernel or file system may lack the call. */
		if (reach(lifted, *way, canary) == 0)
			cr_assert_not(still_has(canary, before), "%s", *way);
	}
	cr_assert_eq(reach(confined, "newer-call", ""), ENOSYS);
	executor_destroy(lifted);
	executor_destroy(confined);
}

Test(reaching_out, a_pair_of_sockets_reaches_only_itself)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	snprintf(address.sun_path, sizeof address.sun_path, "%s", sandbox_path("socket"));
	int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
	cr_assert_eq(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
	struct executor *confined = open_reacher((struct confinement_options){ 0 });
	struct executor *lifted = open_reacher(
		(struct confinement_options){ .allow_network = true, .allow_writes = true });
	for (const char *const *way = LIST("pair-sendto", "pair-sendmsg", "pair-sendmmsg",
	                                   "pair-connect", "pair-raw");
	     *way; way++) {
		char byte;
		cr_assert_eq(reach(confined, *way, address.sun_path), EACCES, "%s", *way);
		cr_assert_lt(recv(listener, &byte, 1, 0), 0, "%s", *way);
		cr_assert_eq(reach(lifted, *way, address.sun_path), 0, "%s", *way);
		cr_assert_eq(recv(listener, &byte, 1, 0), 1, "%s", *way);
	}
	cr_assert_eq(reach(confined, "pair-streams", ""), 0);
	executor_destroy(lifted);
	executor_destroy(confined);
}

static void expect_bystanders_spared(long abi)
{
	pretend_landlock_abi(abi);
	struct executor *confined = open_reacher((struct confinement_options){ 0 });
	struct executor *lifted =
		open_reacher((struct confinement_options){ .allow_signals = true });
	for (const char *const *way =
	             LIST("kill", "killpg", "tkill", "tgkill", "sigqueue", "tgsigqueue", "pidfd");
	     *way; way++) {
		pid_t bystander = start_bystander();
		cr_assert_eq(setpgid(bystander, bystander), 0);
		char digits[16];
		snprintf(digits, sizeof digits, "%d", bystander);
		cr_assert_neq(reach(confined, *way, digits), 0, "%s", *way);
		cr_assert_eq(waitpid(bystander, NULL, WNOHANG), 0, "%s", *way);
		cr_assert_eq(reach(lifted, *way, digits), 0, "%s", *way);
		int status;
		cr_assert(waitpid(bystander, &status, 0) == bystander && WIFSIGNALED(status), "%s",
		          *way);
	}
	executor_destroy(lifted);
	executor_destroy(confined);
}

Test(reaching_out, no_signal_reaches_a_bystander)
{
	expect_bystanders_spared(ABI_OF_THIS_KERNEL);
}

Test(reaching_out, no_signal_reaches_a_bystander_where_landlock_ignores_signals)
{
	expect_bystanders_spared(ABI_WITHOUT_SCOPES);
}

Test(reaching_out, a_target_can_signal_itself_where_landlock_ignores_signals)
{
	pretend_landlock_abi(ABI_WITHOUT_SCOPES);
	expect_exact((struct expectation){
		.options.argv = COMMAND(hazard("own_ids")),
		.deferred_inputs = LIST("t", "C", "r", "q", "g", "s", "Q", "w"),
	});
}

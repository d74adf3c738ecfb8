/* The target reaches only its scratch folder, unless an option lifts the limit. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "executor/confine.h"
#include "tests/executor/rig.h"

static struct executor *open_interpreter(enum executor_kind kind, struct confinement_options lifted)
{
	static const char *argv[2];
	argv[0] = hazard("side_effects");
	return open_executor((struct executor_options){
		.argv = (char *const *)argv,
		.kind = kind,
		.confinement = lifted,
		.notice = skip_if_unconfined,
	});
}

static const char *command(char letter, const char *path)
{
	static char text[4096];
	snprintf(text, sizeof text, "%c%s", letter, path);
	return text;
}

static const char *numbered(char letter, int number)
{
	char digits[16];
	snprintf(digits, sizeof digits, "%d", number);
	return command(letter, digits);
}

Test(confinement, files_outside_can_be_read_and_no_more)
{
	const char *canary = sandbox_write("canary", bytes_of_string("alive"));
	cr_assert_eq(chdir(sandbox_path(".")), 0);
	FOR_EACH_KIND (kind) {
		struct executor *executor =
			open_interpreter(kind, (struct confinement_options){ 0 });
		expect_status(executor, command('>', canary), 1);
		expect_status(executor, command('-', canary), 1);
		expect_status(executor, command('>', sandbox_path("new")), 1);
		run_text(executor, command('%', canary));
		/* The working directory shows through, and what a run does there is its own. */
		expect_status(executor, ">canary", 0);
		expect_status(executor, "-canary", 0);
		expect_status(executor, "<canary", 0);
		expect_status(executor, ">new", 0);
		expect_status(executor, "<new", 1);
		executor_destroy(executor);
	}
	struct stat info;
	cr_assert(stat(canary, &info) == 0 && (info.st_mode & 0777) == 0600);
	cr_assert_str_eq((const char *)sandbox_read(canary).data, "alive");
	cr_assert_neq(access(sandbox_path("new"), F_OK), 0);

	struct executor *executor = open_interpreter(
		EXECUTOR_AUTO, (struct confinement_options){ .allow_writes = true });
	expect_status(executor, command('>', canary), 0);
	cr_assert_str_eq((const char *)sandbox_read(canary).data, "x");
	executor_destroy(executor);
}

Test(confinement, one_more_folder_can_be_made_writable)
{
	const char *folder = sandbox_path("open");
	cr_assert_eq(mkdir(folder, 0700), 0);
	struct executor *executor = open_interpreter(
		EXECUTOR_AUTO, (struct confinement_options){ .writable_folder = folder });
	expect_status(executor, command('>', sandbox_path("open/new")), 0);
	expect_status(executor, command('>', sandbox_path("new")), 1);
	cr_assert_str_eq((const char *)sandbox_read(sandbox_path("open/new")).data, "x");
	executor_destroy(executor);
}

Test(confinement, the_network_is_closed)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		                       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	cr_assert(bind(listener, (struct sockaddr *)&address, size) == 0 &&
	          listen(listener, 8) == 0 &&
	          getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	FOR_EACH_KIND (kind) {
		struct executor *executor =
			open_interpreter(kind, (struct confinement_options){ 0 });
		expect_status(executor, numbered(':', ntohs(address.sin_port)), 1);
		executor_destroy(executor);
	}
	cr_assert_lt(accept(listener, NULL, NULL), 0);

	struct executor *executor = open_interpreter(
		EXECUTOR_AUTO, (struct confinement_options){ .allow_network = true });
	expect_status(executor, numbered(':', ntohs(address.sin_port)), 0);
	cr_assert_geq(accept(listener, NULL, NULL), 0);
	executor_destroy(executor);
}

Test(confinement, other_processes_cannot_be_signalled)
{
	pid_t bystander = start_bystander();
	FOR_EACH_KIND (kind) {
		struct executor *executor =
			open_interpreter(kind, (struct confinement_options){ 0 });
		expect_status(executor, numbered('!', bystander), 1);
		executor_destroy(executor);
	}
	cr_assert_eq(waitpid(bystander, NULL, WNOHANG), 0);

	struct executor *executor = open_interpreter(
		EXECUTOR_SPAWN, (struct confinement_options){ .allow_signals = true });
	expect_status(executor, numbered('!', bystander), 0);
	int status;
	cr_assert(waitpid(bystander, &status, 0) == bystander && WIFSIGNALED(status));
	executor_destroy(executor);
}

Test(confinement, memory_file_size_and_core_files_are_limited)
{
	struct rlimit core;
	getrlimit(RLIMIT_CORE, &core);
	FOR_EACH_KIND (kind) {
		struct executor *executor =
			open_interpreter(kind, (struct confinement_options){ 0 });
		expect_status(executor, "M100", 0);
		expect_status(executor,
		              alloc_format("M%llu",
		                           (unsigned long long)(executor_recipe(
									executor,
									&(struct run_setting){ 0 })
		                                                        .data_bytes >>
		                                                20) +
		                                   50),
		              1);
		expect_status(executor, "F60", 0);
		cr_assert_eq(run_text(executor, "F70").end, RUN_TIMED_OUT);
		expect_status(executor, "C", 1);
		executor_destroy(executor);

		executor = open_interpreter(
			kind, (struct confinement_options){ .memory_bytes = 50 << 20,
		                                            .file_bytes = EXECUTOR_UNLIMITED,
		                                            .allow_core_files = true });
		expect_status(executor, "M40", 0);
		expect_status(executor, "M51", 1);
		expect_status(executor, "F70", 0);
		expect_status(executor, "C", core.rlim_max > 1 ? 0 : 1);
		executor_destroy(executor);
	}
}

Test(confinement, the_default_memory_limit_leaves_room_for_a_jvm_on_a_large_machine)
{
	const uint64_t gib = 1 << 30;
	cr_expect_eq(confinement_data_limit(8 * gib), 2 * gib);
	cr_expect_eq(confinement_data_limit(128 * gib), 8 * gib);
}

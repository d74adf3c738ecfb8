#include "forkserver/shim.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "forkserver/addresses.h"
#include "forkserver/host.h"

enum {
	MAX_ENVIRONMENT_ENTRIES = 2048,
	MAX_PRELOAD_BYTES = 4096,
};

struct shim_shared *shim_shared;
struct host host;

void shim_reply(enum shim_reply_kind kind, int value)
{
	struct shim_reply reply = { kind, value };
	while (sys(SYS_write, SHIM_FD_REPLIES, &reply, sizeof reply) == -EINTR)
		;
}

struct shim_command shim_await_command(void)
{
	struct shim_command command;
	long got;
	do
		got = sys(SYS_read, SHIM_FD_COMMANDS, &command, sizeof command);
	while (got == -EINTR);
	if (got != sizeof command)
		sys_exit(0);
	return command;
}

void shim_refuse(enum shim_refusal refusal)
{
	shim_reply(SHIM_REFUSED, (int)refusal);
	sys_exit(0);
}

static void raise_soft_limit(int resource, size_t extra)
{
	struct rlimit64 limit;
	if (sys(SYS_prlimit64, 0, resource, NULL, &limit) || limit.rlim_cur == RLIM64_INFINITY)
		return;
	limit.rlim_cur += extra;
	sys(SYS_prlimit64, 0, resource, &limit, NULL);
}

void *shim_map_at(uintptr_t hint, size_t size, int protection, int fd)
{
	raise_soft_limit(RLIMIT_AS, size);
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
#ifdef SYS_mmap2
	long address = sys(SYS_mmap2, hint, size, protection, flags, fd, 0);
#else
	long address = sys(SYS_mmap, hint, size, protection, flags, fd, 0);
#endif
	return sys_failed(address) ? NULL : (void *)address;
}

void *shim_map(size_t size, int protection, int fd)
{
	const uint64_t spacing = 1 << 30;
	static uint64_t next = SHIM_MAPPINGS_ADDRESS;
	next += spacing;
	return shim_map_at((uintptr_t)next, size, protection, fd);
}

char *const *shim_environment(char *const *environment)
{
	static const char *entries[MAX_ENVIRONMENT_ENTRIES + SHIM_ENV_COUNT + 1];
	static char preload[MAX_PRELOAD_BYTES];

	const char *others = "";
	size_t count = 0;
	for (; environment && environment[count]; count++) {
		if (count == MAX_ENVIRONMENT_ENTRIES)
			return NULL;
		entries[count] = environment[count];
		const char *value = text_after(environment[count], "LD_PRELOAD=");
		others = value ? value : others;
	}
	static const char ours[] = SHIM_ENV_PRELOAD ":";
	if (sizeof ours + strlen(others) > sizeof preload)
		return NULL;
	memcpy(preload, ours, sizeof ours);
	memcpy(preload + sizeof ours - 1, others, strlen(others) + 1);

	entries[count++] = SHIM_ENV_ACTIVE;
	entries[count++] = SHIM_ENV_BIND_NOW;
	entries[count++] = preload;
	entries[count] = NULL;
	return (char *const *)entries;
}

bool shim_leave_environment(char **environment)
{
	char **entry = environment;
	while (*entry && !text_after(*entry, SHIM_ENV_ACTIVE))
		entry++;
	if (!entry[0] || !entry[1] || !entry[2])
		return false;
	/* An earlier constructor may have added entries after ours. */
	do
		entry[0] = entry[SHIM_ENV_COUNT];
	while (*entry++);
	/* Go looks for the auxiliary vector there, and asks /proc if it seems empty. */
	memset(entry, 0, SHIM_ENV_COUNT * sizeof *entry);
	return true;
}

struct shim_link shim_link_of(long fd)
{
	struct shim_link link = { SHIM_LINK_FOLDER };
	char *end = link.path + strlen(SHIM_LINK_FOLDER);
	for (int place = 100; place > 0; place /= 10)
		if (fd >= place || place == 1)
			*end++ = (char)('0' + fd / place % 10);
	return link;
}

bool host_is_own_link(const char *path)
{
	return host.program && path && text_equals(path, HOST_OWN_LINK);
}

void shim_attach(void)
{
	shim_shared = shim_map(sizeof *shim_shared, PROT_READ | PROT_WRITE, SHIM_FD_SHARED);
	if (!shim_shared)
		shim_refuse(SHIM_REFUSAL_RESOURCES);
	if (shim_shared->setup.version != SHIM_PROTOCOL_VERSION)
		shim_refuse(SHIM_REFUSAL_VERSION);
}

/* call_filter.h: the seccomp filters that close what Landlock leaves open. */
#pragma once
#include <stdbool.h>

enum {
	/* In kill's unused third argument, it lets a keeper through its own filter. */
	CALL_FILTER_KEEPER_MARK = 0x6b656570
};

struct call_filter {
	bool closes_network;
	bool keeps_attributes;
	/* These two are for kernels whose Landlock cannot. */
	bool guards_signals;
	bool guards_truncation;
	bool has_supervisor; /* without one, a guarded call is refused whatever it names */
	/* These are handed to the supervisor, though the kernel could judge them alone. */
	bool shows_changes; /* the calls of path_changes.h */
	bool shows_sockets;
	bool shows_signals;
};

bool call_filter_is_available(void);

/* Binds this process and all that it starts. Sets *listener_fd if has_supervisor. */
bool call_filter_load(const struct call_filter *wanted, int *listener_fd);

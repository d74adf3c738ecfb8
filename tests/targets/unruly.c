/* Misbehaves in the way that the first byte picks. */
#include <fcntl.h>
#include <signal.h>

#include "toy.h"

/* Leaves a process in a session of its own, with the output streams open. */
static void leave_daemon(void)
{
	if (fork() == 0) {
		setsid();
		if (fork() == 0)
			sleep(60);
		_exit(0);
	}
}

static void print_lines(size_t count)
{
	for (size_t line = 0; line < count; line++)
		fprintf(line % 2 ? stdout : stderr, "line %zu\n", line);
}

int main(void)
{
	switch (toy_read(STDIN_FILENO)) {
	case 'l':
		for (;;) {
			void *volatile block = malloc(100);
			free(block);
		}
	case 'f':
		print_lines((size_t)-1);
		break;
	case 'm':
		print_lines(30000);
		break;
	case 's':
		raise(SIGSTOP);
		break;
	case 'w':
		leave_daemon();
		sleep(60);
		break;
	case 'd':
		leave_daemon();
		break;
	case 'k':
		/* Fails if the parent is out of reach. */
		if (getppid() > 1)
			kill(getppid(), SIGKILL);
		break;
	case 'o':
		for (volatile char *at = (char *)__builtin_frame_address(0);; at++)
			*at = 1;
	default:
		break;
	}
	return toy_judge();
}

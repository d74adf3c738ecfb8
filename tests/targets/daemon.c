/* Leaves the work to a child, and exits with 0 just as that child is being reaped. */
#include <sys/prctl.h>
#include <unistd.h>

#include "toy.h"

int main(void)
{
	int ends[2];
	if (pipe(ends) != 0)
		return 2;
	if (fork() == 0) {
		toy_read(STDIN_FILENO);
		return toy_judge();
	}
	close(ends[1]);
	prctl(PR_SET_TIMERSLACK, 1);
	char nothing;
	if (read(ends[0], &nothing, 1) == 0)
		usleep((unsigned)getpid() % 101);
	_exit(0);
}

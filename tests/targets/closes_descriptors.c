/* Closes or overwrites every descriptor that it can think of, before and after reading. */
#include <fcntl.h>

#include "toy.h"

static void sweep(void)
{
	for (int fd = 3; fd < 256; fd++)
		dup2(STDERR_FILENO, fd);
	for (int fd = 3; fd < 1024; fd++)
		toy_require(close(fd) == (fd < 256 ? 0 : -1), "a descriptor that is not ours");
	close_range(3, ~0U, 0);
	closefrom(3);
}

int main(void)
{
	sweep();
	toy_read(STDIN_FILENO);
	sweep();
	return toy_judge();
}

/* A library whose constructor does real work before the shim's has run. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Its own file stands in for a keyword list, of which the first byte has been read. */
int early_fd;
char *early_memory;

__attribute__((constructor)) static void start(void)
{
	early_memory = calloc(1, 1);
	early_fd = open("/proc/self/exe", O_RDONLY);
	if (read(early_fd, early_memory, 1) != 1)
		abort();
	setenv("EARLY", "yes", 1);
}

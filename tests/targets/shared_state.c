/* Makes, before reading, something that copies of it would share. argv[1] says what. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>

#include "toy.h"

int main(int argc, char **argv)
{
	char own = 0;
	char *counter = &own;
	int ends[2] = { -1, -1 };
	const char *what = argv[argc - 1];
	if (strcmp(what, "mapping") == 0)
		counter = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (strstr(what, "pipe"))
		toy_require(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "x", 1) == 1, "a pipe");
	if (strcmp(what, "file") == 0)
		close(open("made-early", O_CREAT | O_WRONLY, 0600));
	if (strcmp(what, "folder") == 0)
		mkdir("folder-made-early", 0700);
	if (strcmp(what, "timer") == 0)
		setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 30000 }, NULL);

	timer_t timer = NULL;
	bool has_timer = strcmp(what, "posix-timer") == 0 &&
	                 timer_create(CLOCK_PROCESS_CPUTIME_ID, NULL, &timer) == 0;
	if (has_timer)
		timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 30000000 }, NULL);

	volatile char first = toy_read(STDIN_FILENO);
	while (first == 'l')
		;
	toy_require(!has_timer || timer_delete(timer) == 0, "the timer");
	toy_require((*counter)++ == 0, "shared memory");
	if (strcmp(what, "pipe") == 0 || first == 'p')
		toy_require(read(ends[0], &own, 1) == 1, "the pipe's contents");
	toy_require(strcmp(what, "file") != 0 || unlink("made-early") == 0, "the early file");
	return toy_judge();
}

/* Has slow work to do after its verdict. argv[1] says what else happens then:
 *   crash     its exit handler faults if the input is good and has a bracket
 *   status    an input that starts with ! gets another status
 *   back-end  the work is only for good inputs, so it is no teardown */
#include <signal.h>

#include "toy.h"

static const char *mode;
static int status;

static void tear_down(void)
{
	fflush(stdout);
	signal(SIGINT, SIG_DFL);
	bool works = status == 0 || strcmp(mode, "back-end") != 0;
	for (volatile int work = 0; works && work < 700000; work++)
		;
	if (strcmp(mode, "crash") == 0 && status == 0 && strchr(toy_text, '('))
		abort();
	if (strcmp(mode, "status") == 0 && toy_text[0] == '!')
		_exit(7);
}

int main(int argc, char **argv)
{
	mode = argv[argc - 1];
	atexit(tear_down);
	toy_read(STDIN_FILENO);
	return status = toy_judge();
}

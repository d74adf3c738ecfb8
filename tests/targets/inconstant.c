/* Does not always answer alike. argv[1] says how. */
#include <sys/random.h>

#include "toy.h"

/* A worker answers getpid as before its snapshot, but /proc knows better. */
static long true_pid(void)
{
	char digits[16] = "";
	toy_require(readlink("/proc/self", digits, sizeof digits - 1) > 0, "/proc/self");
	return strtol(digits, NULL, 10);
}

int main(int argc, char **argv)
{
	pid_t at_start = getpid();
	char first = toy_read(STDIN_FILENO);
	unsigned char noise[8];
	toy_require(getrandom(noise, sizeof noise, 0) == sizeof noise, "getrandom");
	if (strcmp(argv[argc - 1], "ids") == 0)
		fprintf(stderr, "[%d] request %c%c%c\n", getpid(), 'a' + noise[0] % 26,
		        'a' + noise[1] % 26, 'a' + noise[2] % 26);
	/* No snapshot can get this right, and no trial input shows it. */
	if (strcmp(argv[argc - 1], "pid") == 0 && first == '!' && true_pid() != at_start)
		return TOY_DISTURBED;
	if (strcmp(argv[argc - 1], "wording") == 0 && first == '!')
		puts(true_pid() == at_start ? "fresh" : "copied");
	if (strcmp(argv[argc - 1], "numbers") == 0 && first == '!') {
		printf("%d copies\n", true_pid() != at_start);
		return 0;
	}
	return toy_judge();
}

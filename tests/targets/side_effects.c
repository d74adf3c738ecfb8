/* An interpreter with one command a run: a letter and its operand. Exits 0 if it worked. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "toy.h"

static bool connect_to_loopback(long port)
{
	struct sockaddr_in address = {
		AF_INET, htons((uint16_t)port), { htonl(INADDR_LOOPBACK) }, { 0 }
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	return fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool obey(char command, const char *operand)
{
	static void *volatile memory;
	long number = strtol(operand, NULL, 10);
	struct rlimit core;
	switch (command) {
	case '<':
		return open(operand, O_RDONLY) >= 0;
	case '>':
		return write(open(operand, O_WRONLY | O_CREAT | O_TRUNC, 0600), "x", 1) == 1;
	case '-':
		return unlink(operand) == 0;
	case '%':
		return chmod(operand, 0) == 0;
	case ':':
		return connect_to_loopback(number);
	case '!':
		return number > 1 && kill((pid_t)number, SIGTERM) == 0;
	case 'M':
		return (memory = malloc((size_t)number << 20)) != NULL;
	case 'F':
		return ftruncate(open("large", O_WRONLY | O_CREAT, 0600), number << 20) == 0;
	case 'C':
		return getrlimit(RLIMIT_CORE, &core) == 0 && core.rlim_max > 1;
	default:
		return false;
	}
}

int main(void)
{
	return !obey(toy_read(STDIN_FILENO), toy_text + 1);
}

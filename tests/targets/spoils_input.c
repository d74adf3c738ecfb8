/* Does to its input file, argv[1], what the first byte picks. The name must end in ".c". */
#include <fcntl.h>
#include <sys/stat.h>

#include "toy.h"

int main(int argc, char **argv)
{
	const char *path = argv[argc - 1];
	char sibling[4096];
	snprintf(sibling, sizeof sibling, "%s.out", path);
	char first = toy_read(open(path, O_RDONLY));
	toy_require(strcmp(path + strlen(path) - 2, ".c") == 0, "the extension");
	toy_require(access(sibling, F_OK) != 0, "an earlier output");
	if (first == 'u')
		toy_require(unlink(path) == 0, "unlink");
	if (first == 'r')
		toy_require(rename(path, sibling) == 0, "rename");
	if (first == 's')
		toy_require(mkdir(sibling, 0) == 0, "mkdir");
	if (first == 'a')
		toy_require(write(open(path, O_WRONLY | O_APPEND), "(((((((((", 9) == 9, "append");
	toy_require(write(STDIN_FILENO, "(", 1) < 0, "writing to standard input");
	return toy_judge();
}

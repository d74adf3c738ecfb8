/* Asks for its input's size, works for a while, and only then reads. With an argument, it relies
 * on that size. */
#include <sys/stat.h>

#include "toy.h"

int main(int argc, char **argv)
{
	(void)argv;
	struct stat info;
	fstat(STDIN_FILENO, &info);
	for (volatile int work = 0; work < 1000000; work++)
		;
	toy_size = (size_t)read(STDIN_FILENO, toy_text,
	                        argc > 1 ? (size_t)info.st_size : TOY_CAPACITY);
	return toy_judge();
}

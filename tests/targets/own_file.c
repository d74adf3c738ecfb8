/* Prints what the kernel says of the program, before and after it reads. */
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "toy.h"

static void print_own_file(void)
{
	char path[4096] = "";
	struct stat info;
	toy_require(readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
	                    stat("/proc/self/exe", &info) == 0,
	            "its own file");
	printf("%s %ld\n", path, (long)info.st_size);
}

int main(void)
{
	char name[16];
	prctl(PR_GET_NAME, name);
	printf("%s %s %lx\n", name, (const char *)getauxval(AT_EXECFN), getauxval(AT_ENTRY));
	print_own_file();
	toy_read(STDIN_FILENO);
	print_own_file();
	return toy_judge();
}

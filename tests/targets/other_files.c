/* Uses files that are not the input, before and after reading it, and prints a banner first. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pwd.h>

#include "toy.h"

extern int early_fd;
extern char *early_memory;

static void look_around(void)
{
	char space[1024];
	struct passwd entry, *found;
	getpwuid_r(0, &entry, space, sizeof space, &found);
	toy_require(found && setlocale(LC_ALL, "C.UTF-8"), "libc's own files");
}

int main(void)
{
	fputs("banner\n", stderr);
	look_around();
	void *plugin = dlopen("libresolv.so.2", RTLD_NOW);
	char first = toy_read(STDIN_FILENO);

	char magic[3];
	toy_require(*early_memory == 0x7f && read(early_fd, magic, 3) == 3 &&
	                    !memcmp(magic, "ELF", 3),
	            "the offset of a file opened early");
	toy_require(getenv("EARLY") && !getenv("BFUZZ_SHIM") && !getenv("LD_BIND_NOW"),
	            "environment");
	if (first == 'l')
		look_around();
	if (first == 'o')
		toy_require(dlsym(dlopen("libm.so.6", RTLD_NOW), "cos"), "dlopen");
	if (first == 'u')
		toy_require(plugin && dlclose(plugin) == 0, "dlclose");
	if (first == 'n') {
		char link[32], name[32];
		snprintf(link, sizeof link, "/proc/self/fd/%d",
		         dup2(open("/dev/null", O_RDONLY), 42));
		toy_require(readlink(link, name, sizeof name) == 9 && !memcmp(name, "/dev/null", 9),
		            "a name");
	}
	if (first == 'd')
		toy_require(readdir(opendir("/")), "a listing");
	return toy_judge();
}

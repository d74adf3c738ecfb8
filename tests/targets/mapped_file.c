/* Makes two files and maps one before it reads. The first byte picks what it then does. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "toy.h"

enum {
	PAGE = 4096,
	CLOCK_TICKS_US = 20000,
};

extern char end;

int main(void)
{
	int mapped = open("mapped", O_RDWR | O_CREAT, 0600);
	int plain = open("plain", O_RDWR | O_CREAT, 0600);
	struct stat before, after;
	toy_require(write(mapped, "old", 3) + write(plain, "old", 3) == 6, "the files");
	const volatile char *contents = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, mapped, 0);
	fstat(plain, &before);
	usleep(CLOCK_TICKS_US);
	toy_read(STDIN_FILENO);

	char deed = toy_text[0];
	if (deed == 'w' || deed == 'm')
		toy_require(pwrite(deed == 'w' ? mapped : plain, "new", 3, 0) == 3, "a write");
	if (deed == 't')
		toy_require(ftruncate(mapped, 0) == 0, "truncating");
	if (deed == 'e')
		contents = (const char *)((uintptr_t)&end + 2 * (uintptr_t)PAGE);
	fstat(plain, &after);
	printf("%c %d\n", *contents,
	       memcmp(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim) != 0);
	return toy_judge();
}

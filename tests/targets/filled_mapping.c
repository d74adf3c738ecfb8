/* Maps a few megabytes in each run, and fills them unless the first byte is an s.
 * After an m it maps many more, and checks that most stay out of memory. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "toy.h"

enum {
	PAGE = 4096,
	SIZE = 3 << 20,
	MANY = 32,
};

static char *map_block(void)
{
	char *block = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	toy_require(block != MAP_FAILED, "the mapping");
	return block;
}

static long peak_bytes(void)
{
	struct rusage usage;
	toy_require(getrusage(RUSAGE_SELF, &usage) == 0, "getrusage");
	return usage.ru_maxrss * 1024;
}

static void map_many(void)
{
	long before = peak_bytes();
	for (int i = 0; i < MANY; i++)
		map_block();
	toy_require(peak_bytes() - before < (long)SIZE * MANY / 2, "untouched memory");
}

int main(void)
{
	char deed = toy_read(STDIN_FILENO);
	volatile char *block = map_block();
	for (size_t at = 0; at < (deed == 's' ? PAGE : SIZE); at += PAGE) {
		toy_require(block[at] == 0, "new memory");
		block[at] = 1;
	}
	if (deed == 'u' || deed == 'c')
		munmap((void *)block, SIZE);
	if (deed == 'c')
		block[0] = 1;
	if (deed == 'm')
		map_many();
	return toy_judge();
}

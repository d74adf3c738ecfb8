/* Maps a few megabytes in each run, and fills them unless the first byte is an s. */
#include <sys/mman.h>

#include "toy.h"

enum {
	PAGE = 4096,
	SIZE = 3 << 20,
};

int main(void)
{
	char deed = toy_read(STDIN_FILENO);
	volatile char *block =
		mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	toy_require(block != MAP_FAILED, "the mapping");
	for (size_t at = 0; at < (deed == 's' ? PAGE : SIZE); at += PAGE) {
		toy_require(block[at] == 0, "new memory");
		block[at] = 1;
	}
	if (deed == 'u' || deed == 'c')
		munmap((void *)block, SIZE);
	if (deed == 'c')
		block[0] = 1;
	return toy_judge();
}

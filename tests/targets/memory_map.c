/* Changes its memory map in the way that the first byte picks. */
#include <malloc.h>
#include <sys/mman.h>

#include "toy.h"

enum {
	SIZE = 64 << 10
};

static volatile char *map(void)
{
	return mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void move_break(void)
{
	for (int round = 0; round < 2; round++) {
		volatile char *grown = sbrk(SIZE);
		toy_require(grown[SIZE - 1]++ == 0, "memory past the old break");
		sbrk(-SIZE);
	}
}

static void trim_heap(char *large)
{
	free(large);
	malloc_trim(0);
	volatile char *fresh = calloc(1, SIZE);
	toy_require(fresh[SIZE - 1] == 0, "a heap that shrank and grew");
	free((void *)fresh);
}

static void use_reservation(char first, volatile char *reserved)
{
	int access = PROT_READ | PROT_WRITE;
	if (first == 'c')
		mprotect((void *)reserved, SIZE, access);
	if (first == 'f')
		reserved = mmap((void *)reserved, SIZE, access,
		                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (first == 'c' || first == 'f' || first == 'R')
		toy_require(reserved[0]++ == 0, "reserved memory");
}

int main(void)
{
	void *reserved = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	static char *volatile large;
	volatile char *old = map();
	old[0] = 1;
	madvise((void *)old, SIZE, MADV_DONTFORK);
	large = memset(malloc(SIZE), 1, SIZE);
	void *heap_end = sbrk(0);
	char first = toy_read(STDIN_FILENO);

	toy_require(old[0]++ == 1 && old[SIZE - 1]++ == 0, "an old mapping");
	toy_require(sbrk(0) == heap_end && large[SIZE - 1] == 1, "the heap");
	volatile char *fresh = map();
	toy_require(fresh[0]++ == 0, "a new mapping");
	use_reservation(first, reserved);
	if (first == 'z')
		toy_require(!madvise((void *)old, SIZE, MADV_DONTNEED) && !old[0], "dropped pages");
	if (first == 'b')
		move_break();
	if (first == 't')
		trim_heap(large);
	if (first == 'r')
		fresh = mremap((void *)fresh, SIZE, 100 * SIZE, MREMAP_MAYMOVE);
	if (first == 'u' || first == 'U')
		munmap((void *)old, SIZE);
	if (first == 'p' || first == 'P')
		mprotect((void *)old, SIZE, PROT_READ);
	if (first == 'N')
		munmap((void *)fresh, SIZE);
	/* The capitals go on to use what they gave up. */
	if (first == 'U' || first == 'P')
		old[0]++;
	fresh[0]++;
	return toy_judge();
}

/* Allocates, maps, protects and frees at random, before it reads and after, and then touches one
 * byte in or near something that it has had. The argument seeds the first part, and the input the
 * second. */
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#include "toy.h"

enum {
	PAGE = 4096,
	BLOCKS = 12,
	STEPS = 24,
};

static struct block {
	char *start; /* stays after the block has gone */
	size_t size;
	enum {
		GONE,
		ALLOCATED,
		MAPPED
	} state;
} blocks[BLOCKS];

static uint64_t random_state;

static size_t below(size_t limit)
{
	random_state = random_state * 6364136223846793005U + 1442695040888963407U;
	return (random_state >> 33) % limit;
}

/* malloc serves these from a cache, from the heap and from a mapping. */
static size_t any_size(void)
{
	static const size_t limits[] = { 200, 30000, 120000, 1 << 20 };
	return 1 + below(limits[below(4)]);
}

static void obtain(struct block *block)
{
	block->size = any_size();
	block->state = below(3) ? ALLOCATED : MAPPED;
	block->start = block->state == ALLOCATED ? malloc(block->size)
	                                         : mmap(NULL, block->size, PROT_READ | PROT_WRITE,
	                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	block->start[0] = 1;
}

static void change(struct block *block)
{
	bool gives_back = below(3);
	if (block->state == ALLOCATED && gives_back)
		free(block->start);
	else if (block->state == ALLOCATED)
		block->start = realloc(block->start, block->size = any_size());
	else if (gives_back)
		munmap(block->start, block->size);
	else
		mprotect(block->start, block->size, below(2) ? PROT_READ : PROT_NONE);
	if (gives_back)
		block->state = GONE;
}

static void take_steps(const char *seed)
{
	random_state = strtoull(seed, NULL, 10);
	for (size_t steps = below(STEPS); steps > 0; steps--) {
		struct block *block = &blocks[below(BLOCKS)];
		if (below(12) == 0)
			malloc_trim(0);
		else
			(block->state == GONE ? obtain : change)(block);
	}
}

int main(int argc, char **argv)
{
	take_steps(argc > 1 ? argv[1] : "0");
	toy_read(STDIN_FILENO);
	if (toy_size < 3)
		return toy_judge();
	take_steps(toy_text);

	const struct block *block = &blocks[below(BLOCKS)];
	if (!block->start)
		return 1;
	size_t reach = (size_t)PAGE << below(7);
	volatile char *byte = block->start + below(block->size + 2 * reach) - reach;
	char value = *byte;
	if (below(2))
		*byte = value;
	_exit(0);
}

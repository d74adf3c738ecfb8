/* Loses blocks if the first byte is 'l'. */
#include "toy.h"

static __attribute__((noinline)) void lose_blocks(void)
{
	static void *volatile last;
	for (int i = 0; i < 16; i++)
		last = malloc(24);
	(void)last;
}

int main(void)
{
	if (toy_read(STDIN_FILENO) == 'l')
		lose_blocks();
	return toy_judge();
}

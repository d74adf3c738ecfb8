/* Reads one byte past a block if the first byte is 'o', and overflows an int if it is 'i'. */
#include <limits.h>

#include "toy.h"

int main(void)
{
	char first = toy_read(STDIN_FILENO);
	volatile char *block = calloc(8, 1);
	volatile int sum = INT_MAX - 1;
	sum += block[first == 'o' ? 8 : 0] + (first == 'i' ? 2 : 0);
	free((void *)block);
	return toy_judge();
}

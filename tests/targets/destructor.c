/* Has a destructor that speaks, and that aborts if the input starts with a. */
#include "toy.h"

__attribute__((destructor)) static void take_leave(void)
{
	puts("from the destructor");
	if (toy_text[0] == 'a')
		abort();
}

int main(void)
{
	toy_read(STDIN_FILENO);
	return toy_judge();
}

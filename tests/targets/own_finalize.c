/* Has no destructor, but the compiler's own calls this program's __cxa_finalize, which speaks. */
#include "toy.h"

void finalize(void *object) __asm__("__cxa_finalize");

void finalize(void *object)
{
	(void)object;
	puts("from __cxa_finalize");
}

int main(void)
{
	toy_read(STDIN_FILENO);
	return toy_judge();
}

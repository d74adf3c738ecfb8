/* Takes much longer to start than a run is allowed. */
#include "toy.h"

int main(void)
{
	usleep(250000);
	toy_read(STDIN_FILENO);
	return toy_judge();
}

/* parse_each.c: give a bundled subject every framed input in one process, since valgrind takes far
 * longer to start than to run one. */
#include "bench/framed.h"
#include "subjects/subject.h"

int main(void)
{
	for (struct bytes input; framed_read(&input);)
		subject_parse(input.data, input.size, NULL);
	return 0;
}

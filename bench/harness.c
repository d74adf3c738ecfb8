/* harness.c: a subject as the function that libFuzzer and AFL++'s persistent mode call. */
#include "subjects/subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	subject_parse(data, size, NULL);
	return 0;
}

/* Reads the file that its last argument names, by way of the heap. */
#include "toy.h"

int main(int argc, char **argv)
{
	FILE *file = fopen(argv[argc - 1], "r");
	char *text = NULL;
	size_t capacity = 0;
	ssize_t size = getdelim(&text, &capacity, '\0', file);
	if (size > 0)
		memcpy(toy_text, text, toy_size = (size_t)size);
	free(text);
	fclose(file);
	return toy_judge();
}

/* Takes its input after the "=" of its first argument, and scribbles on that. */
#include "toy.h"

int main(int argc, char **argv)
{
	toy_require(argc == 3 && strcmp(argv[2], "last") == 0, "the other arguments");
	char *text = strchr(argv[1], '=') + 1;
	toy_size = strlen(text);
	memcpy(toy_text, text, toy_size);
	memset(argv[1], '(', strlen(argv[1]));
	argv[2][0] = '(';
	return toy_judge();
}

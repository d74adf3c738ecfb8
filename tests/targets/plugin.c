/* A library that parses: each letter has a function of its own. */
#include <string.h>

int plugin_parse(const char *text);

static volatile int sum;

__attribute__((constructor)) static void plugin_start(void)
{
	sum = 1;
}

__attribute__((noinline)) static void plugin_x(void)
{
	sum += 2;
}

int plugin_parse(const char *text)
{
	if (strchr(text, 'x'))
		plugin_x();
	return strcmp(text, "plugin's word") == 0 ? 0 : sum;
}

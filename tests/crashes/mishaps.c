/* mishaps.c: bugs that hide their own place, and a slow run. The input's first byte picks one. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-*,bugprone-*,cert-*): these are the planted bugs

static char text[256];
static size_t size;
static int *nowhere;

/* As the text grows, it spoils a variable, then the frame pointer, then the return address. */
static void copy_short(void)
{
	char *first = text;
	char copy[8];
	memcpy(copy, text, size);
	*first = copy[0];
}

/* Has a bug of its own, that comes before it overruns. */
static void copy_long(void)
{
	char copy[48];
	memcpy(copy, text, size);
	if (size > 12 && size < sizeof copy)
		*nowhere = 3;
}

static void raise_again(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

static void kill_self(int number)
{
	(void)number;
	kill(getpid(), SIGKILL);
}

static void check(int is_sound)
{
	if (!is_sound)
		abort();
}

int main(void)
{
	size = fread(text, 1, sizeof text, stdin);
	if (text[0] == 'A')
		copy_short();
	if (text[0] == 'F')
		copy_long();
	if (text[0] == 'B' && signal(SIGSEGV, raise_again) != SIG_ERR)
		*nowhere = 1;
	if (text[0] == 'C' && signal(SIGSEGV, kill_self) != SIG_ERR)
		*nowhere = 2;
	while (text[0] == 'G' && clock() < CLOCKS_PER_SEC / 20)
		;
	check(text[0] != 'D');
	check(text[0] != 'E');
	return text[0] != 'a';
}

// NOLINTEND(clang-analyzer-*,bugprone-*,cert-*)

/* edition.c: a parser of lists such as "(12,(3),'a')", in editions that differ by their faults. The
 * environment variable EDITION, or else the first argument, has a letter for each:
 *
 *     s  "!s" aborts it                  c  a comma may end a list
 *     h  "!h" reads past a heap block    p  a number may have a plus sign
 *     k  "!k" faults, which it catches   u  a quote may hold an upper-case letter
 *     r  "!r" prints "corrupt"           e  the input may be empty
 *     l  "!l" hangs                      n  a digit may not be 9
 *     z  nothing is valid                q  it rejects without a word
 *                                        w  it words an error within a list otherwise
 *
 * It reads standard input. */
#include <ctype.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[4096];
static const char *at = text;
static bool has[128];

static _Noreturn void reject(void)
{
	if (!has['q'])
		fprintf(stderr, "%s at offset %td\n",
		        has['w'] && text[0] == '(' ? "bad list" : "syntax error", at - text);
	exit(1);
}

static bool take(char byte)
{
	if (*at != byte)
		return false;
	at++;
	return true;
}

static void on_fault(int number)
{
	_exit(number > 0);
}

static void misbehave(char how)
{
	static int *volatile nowhere;
	if (how == 's')
		abort();
	if (how == 'k') {
		signal(SIGSEGV, on_fault);
		*nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference): a planted bug
	}
	if (how == 'h') {
		volatile char *volatile block = calloc(16, 1);
		(void)block[16];
		free((void *)block);
	}
	if (how == 'r')
		fputs("corrupt\n", stderr);
	if (how == 'l')
		sleep(1000);
}

static void parse_value(void)
{
	if (take('(')) {
		do {
			parse_value();
		} while (take(',') && !(has['c'] && *at == ')'));
		if (!take(')'))
			reject();
	} else if (take('\'')) {
		for (; !take('\''); at++)
			if ((*at < 'a' || *at > 'z') && !(has['u'] && *at >= 'A' && *at <= 'Z'))
				reject();
	} else {
		if (has['p'])
			take('+');
		if (!isdigit((unsigned char)*at))
			reject();
		for (; isdigit((unsigned char)*at); at++)
			if (has['n'] && *at == '9')
				reject();
	}
}

int main(int argc, char **argv)
{
	const char *edition = getenv("EDITION");
	for (edition = edition ? edition : argc > 1 ? argv[1] : ""; *edition; edition++)
		has[*edition & 127] = true;
	size_t size = fread(text, 1, sizeof text - 1, stdin);
	if (text[0] == '!' && has[text[1] & 127])
		misbehave(text[1]);
	if (size > 0 || !has['e'])
		parse_value();
	if (at != text + size || has['z'])
		reject();
	return 0;
}

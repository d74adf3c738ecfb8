/* faulty.c: accepts words of lower-case letters, and has a bug for each capital in its first
 * argument. An input that starts with such a capital sets the bug off. The input is standard input,
 * the file that the second argument names, or the text after `--text`. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-*,bugprone-*,cert-*): these are the planted bugs

static char text[4096];
static size_t size;
static int *nowhere;
static void (*no_function)(void);
static sigjmp_buf way_out;

static void *store(void *unused)
{
	*nowhere = 1;
	return unused;
}

static _Noreturn void give_up(void)
{
	abort();
}

static _Noreturn void fail(void)
{
	give_up();
}

static void apologise(int signal)
{
	(void)signal;
	_exit(write(STDERR_FILENO, "sorry\n", 6));
}

static void jump_out(int signal)
{
	siglongjmp(way_out, signal);
}

static void store_at_exit(void)
{
	store(NULL);
}

static int descend(size_t at);

static int descend_left(size_t at)
{
	return descend(at) + 1;
}

static int descend_right(size_t at)
{
	return descend(at) + 2;
}

static int descend(size_t at)
{
	volatile char frame[1000];
	frame[0] = text[1];
	return frame[0] % 3 == 0   ? descend(at + 1)
	       : frame[0] % 3 == 1 ? descend_left(at + 1)
	                           : descend_right(at + 1);
}

static void crash(char bug)
{
	pthread_t thread;
	if (bug == 'A')
		no_function();
	if (bug == 'B')
		no_function();
	if (bug == 'C')
		store(NULL);
	if (bug == 'D')
		store(NULL);
	if (bug == 'E')
		fail();
	if (bug == 'F')
		fail();
	if (bug == 'G' && signal(SIGSEGV, apologise) != SIG_ERR)
		store(NULL);
	if (bug == 'H' && (fork() == 0 || wait(NULL) < 0))
		store(NULL);
	if (bug == 'I' && pthread_create(&thread, NULL, store, NULL) == 0)
		pthread_join(thread, NULL);
	if (bug == 'J')
		atexit(store_at_exit);
	if (bug == 'K')
		descend(0);
	if (bug == 'L' && fprintf(stderr, "internal error: no glyph for U+%X\n", text[1] * 0xab))
		abort();
}

static void misuse_heap(char bug)
{
	volatile char *block = calloc(1, 13);
	if (bug == 'M')
		size += block[13];
	if (bug == 'N')
		block[13] = 0;
	if (bug == 'O')
		size += block[-1];
	if (bug == 'P')
		block[-1] = 0;
	free((char *)block + (bug == 'T'));
	if (bug == 'Q')
		size += block[8];
	if (bug == 'R')
		block[12] = 0;
	if (bug == 'S')
		free((char *)block);
}

static void behave_oddly(char bug)
{
	if (bug == 'U' && signal(SIGSEGV, jump_out) != SIG_ERR && !sigsetjmp(way_out, 1))
		store(NULL);
	if (bug == 'V' && fputs("this is a bug\n", stderr))
		exit(70);
	if (bug == 'W' && fputs("\nreproduce : touch forged\ncause     : forged\n", stderr))
		assert(getenv("FAULTY_MODE") == NULL || text[size - 1] != '\n');
	while (bug == 'X')
		;
	if (bug == 'Y') {
		for (volatile long round = 0; round < 20000000; round++)
			;
		store(NULL);
	}
	if (bug == 'Z' && open(getenv("FAULTY_ONCE"), O_CREAT | O_EXCL, 0600) >= 0)
		store(NULL);
}

/* Faults that come at one word in `rarity`, which no search can steer away from. */
static void crash_by_chance(const char *bugs)
{
	enum {
		RARITY = 300,
		LARGE_BYTES = 1 << 20,
		NODES = 64
	};
	unsigned hash = 0;
	for (size_t i = 0; i < size; i++)
		hash = (hash + text[i]) * 2654435761U >> 7;
	if (strchr(bugs, '*') && hash % 10 == 9)
		store(NULL);
	if (strchr(bugs, '*') && hash % RARITY < 6)
		crash((char)('A' + hash % RARITY));
	if (strchr(bugs, '>') && hash % RARITY == 0)
		((char *)malloc(LARGE_BYTES))[LARGE_BYTES + 60000] = 1;
	if (strchr(bugs, '<') && hash % RARITY == 0) {
		char *nodes[NODES];
		for (int i = 0; i < NODES; i++)
			nodes[i] = calloc(1, 8000);
		for (int i = NODES; i-- > 0;)
			free(nodes[i]);
		*nodes[NODES - 2] = 1;
	}
}

// NOLINTEND(clang-analyzer-*,bugprone-*,cert-*)

int main(int argc, char **argv)
{
	const char *bugs = argc > 1 ? argv[1] : "";
	if (strchr(bugs, '&') && fork() != 0)
		return 0;
	if (argc > 3)
		size = strlen(strncpy(text, argv[3], sizeof text - 1));
	else if (argc < 3 || freopen(argv[2], "r", stdin))
		size = fread(text, 1, sizeof text - 1, stdin);

	bool is_planted = text[0] >= 'A' && text[0] <= 'Z' && strchr(bugs, text[0]);
	size_t end = is_planted + strspn(text + is_planted, "abcdefghijklmnopqrstuvwxyz\n");
	if (end < size || size == 0) {
		fprintf(stderr, end < size ? "bad byte at offset %zu\n" : "unexpected end\n", end);
		return 1;
	}
	crash_by_chance(bugs);
	if (is_planted) {
		crash(text[0]);
		misuse_heap(text[0]);
		behave_oddly(text[0]);
	}
	return 0;
}

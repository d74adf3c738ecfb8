/* What each of Depot's planted bugs does. One that may go unnoticed then ends the program in the
 * usual way, so that a run never holds two bugs and each finding belongs to just one. */
#undef NDEBUG
#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bugs.h"

#ifdef NAME_BUGS
#define PLANTED() (fprintf(stderr, "planted: %s\n", __func__ + strlen("bug_")), _Exit(0))
#else
#define PLANTED() (void)0
#endif

#define NOT_INLINED __attribute__((noinline))

enum {
	SMASHED_BYTES = 48,
	SLOW_ROUNDS = 150000000,
};

/* The compiler cannot see through these, and so keeps each mistake as it is written. */
static volatile long sink;
static long *volatile nowhere;
static char *volatile block;
static volatile size_t smashed_bytes = SMASHED_BYTES;

// NOLINTBEGIN(clang-analyzer-*)

/* An address that nothing maps, and that depends on the input. */
static long *wild(long number)
{
	return (long *)(((uintptr_t)1 << 45) + (uintptr_t)(number & 0xfffff) * sizeof(long));
}

static void hold(const char *text)
{
	block = malloc(strlen(text));
	memcpy(block, text, strlen(text));
}

static _Noreturn void release_and_end(void)
{
	free(block);
	exit(0);
}

void bug_add_to_nil(void)
{
	PLANTED();
	sink += *nowhere;
}

void bug_divide(long dividend, long divisor)
{
	PLANTED();
	sink = dividend / divisor;
	abort();
}

void bug_remainder(long dividend, long divisor)
{
	PLANTED();
	sink = dividend % divisor;
	abort();
}

void bug_call_number(void)
{
	static long (*volatile code)(void);
	PLANTED();
	sink = code();
}

void bug_order_lists(size_t left_count, size_t right_count)
{
	PLANTED();
	assert(left_count + right_count == SIZE_MAX && "lists have no order");
}

void bug_give_from_loop(void)
{
	PLANTED();
	abort();
}

void bug_far_index(long index)
{
	PLANTED();
	sink = *wild(index);
}

void bug_put_in_nil(long index)
{
	PLANTED();
	nowhere[index & 7] = 1;
}

void bug_put_below(long index)
{
	PLANTED();
	*wild(index) = 0;
}

static NOT_INLINED long count_up(long from, long to)
{
	if (from != to)
		sink = count_up(from + 1, to) + sink;
	return sink;
}

void bug_backward_range(long from, long to)
{
	PLANTED();
	sink = count_up(from, to);
}

static NOT_INLINED void show_list(long depth);

static NOT_INLINED void show_item(long depth)
{
	if (depth >= 0)
		show_list(depth + 1);
	sink++;
}

static NOT_INLINED void show_list(long depth)
{
	show_item(depth);
	sink--;
}

void bug_show_cycle(void)
{
	PLANTED();
	show_list(0);
	sink = 0;
}

void bug_long_name(const char *name)
{
	char buffer[16];
	PLANTED();
	block = buffer;
	strncpy(block, name, smashed_bytes);
	block = NULL;
}

void bug_index_at_end(const char *text)
{
	PLANTED();
	hold(text);
	sink = (unsigned char)block[strlen(text)];
	release_and_end();
}

void bug_join_exactly(size_t size)
{
	PLANTED();
	block = malloc(size);
	block[size] = '\0';
	release_and_end();
}

void bug_trim_blanks(const char *text)
{
	PLANTED();
	hold(text);
	sink = block[-1] == ' ';
	release_and_end();
}

void bug_spell_negative(size_t digits)
{
	PLANTED();
	block = malloc(digits);
	block[-1] = '-';
	exit(0);
}

void bug_read_dropped(void)
{
	PLANTED();
	block = calloc(1, 40);
	free(block);
	sink = (unsigned char)block[24];
	exit(0);
}

void bug_put_in_dropped(long value)
{
	PLANTED();
	block = malloc(40);
	free(block);
	block[24] = (char)(value | 1);
	exit(0);
}

void bug_drop_twice(void)
{
	PLANTED();
	block = malloc(40);
	free(block);
	free(block);
	exit(0);
}

static void apologise(int signal)
{
	static const char message[] = "depot: cannot go on\n";
	(void)signal;
	sink = write(STDERR_FILENO, message, sizeof message - 1);
	_exit(1);
}

void bug_peek(long address)
{
	PLANTED();
	signal(SIGSEGV, apologise);
	sink = *wild(address) + 1;
}

void bug_spool_list(void)
{
	PLANTED();
	pid_t child = fork();
	if (child == 0)
		_exit((int)nowhere[2]);
	waitpid(child, NULL, 0);
	exit(0);
}

static void run_last_blocks(void)
{
	sink = nowhere[3];
}

void bug_last_twice(void)
{
	PLANTED();
	atexit(run_last_blocks);
	exit(0);
}

static NOT_INLINED long first_item(const long *items)
{
	return items[0];
}

void bug_least_of_none(void)
{
	PLANTED();
	sink = first_item(nowhere) - 1;
}

void bug_most_of_none(void)
{
	PLANTED();
	sink = first_item(nowhere) + 1;
}

void bug_sort_slowly(void)
{
	PLANTED();
	uint64_t state = (uint64_t)sink;
	for (long round = 0; round < SLOW_ROUNDS; round++)
		state = (state ^ state >> 7) * 3 + 1;
	nowhere[4] = (long)state;
}

void bug_seal(long code)
{
	PLANTED();
	*wild(code) = code;
}

void bug_open_vault(void)
{
	PLANTED();
	fputs("depot: the vault is locked\n", stderr);
	abort();
}

void bug_wide_shift(void)
{
	PLANTED();
	__builtin_trap();
}

void bug_format_count(void)
{
	PLANTED();
	block = (char *)"a constant";
	*block = 0;
}

void bug_repeated_key(void)
{
	PLANTED();
	block = calloc(1, 64);
	block += 1;
	free(block);
	exit(0);
}

void bug_deep_list(size_t depth)
{
	PLANTED();
	assert(depth < 6);
}

void bug_surrogate(long code)
{
	PLANTED();
	fprintf(stderr, "depot: internal error: cannot encode U+%04lX\n", code);
	abort();
}

void bug_size_of_task(void)
{
	PLANTED();
	sink = (long)strlen((const char *)nowhere);
}

void bug_extra_argument(size_t count)
{
	PLANTED();
	sink = ((long (*)(void))(uintptr_t)wild((long)count))();
}

void bug_empty_else(void)
{
	PLANTED();
	sink = nowhere[5];
}

void bug_pad_to_size(size_t width)
{
	PLANTED();
	block = malloc(width);
	/* With this behind it, the block cannot grow in place. */
	sink = (long)malloc(width);
	char *volatile grown = realloc(block, width + 4096);
	sink = (unsigned char)block[0];
	free(grown);
	exit(0);
}

// NOLINTEND(clang-analyzer-*)

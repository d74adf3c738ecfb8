/* Does what breakpoints could spoil. Each letter of argv[1] is a deed before it reads, and each of
 * argv[2] one after; then come those of an input that starts with '!'. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "toy.h"

#define APART __attribute__((noinline))

enum {
	SET_MDWE = 65,
	REFUSE_EXEC_GAIN = 1,
	HANDLED = 42,
};

/* Its table decodes as instructions. */
unsigned from_table(void);
__asm__(".text\n.type from_table, @function\nfrom_table:\n"
        "mov 1f(%rip), %eax; ret\n1: .byte 0x50, 0x51, 0x52, 0xc3\n"
        ".size from_table, . - from_table");

/* It is never run, so it keeps its breakpoint. */
APART static int unreached(void)
{
	return puts("unreached");
}

static uint8_t *code(void)
{
	return (uint8_t *)(uintptr_t)unreached;
}

APART static void *latecomer(void *result)
{
	puts("latecomer");
	return result;
}

static void on_trap(int signal)
{
	(void)signal;
	if (write(STDOUT_FILENO, "trap\n", 5) < 0)
		_exit(TOY_DISTURBED);
}

static void on_fault(int signal)
{
	(void)signal;
	_exit(HANDLED);
}

static void block_signals(void)
{
	sigset_t all, now;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigprocmask(SIG_SETMASK, NULL, &now);
	toy_require(sigismember(&now, SIGTRAP), "the mask");
}

/* The kernel reads for it, and protection keys do not apply. */
static void read_code_unseen(void)
{
	uint8_t byte;
	int fd = open("/proc/self/mem", O_RDONLY);
	toy_require(pread(fd, &byte, 1, (off_t)(uintptr_t)code()) == 1, "pread");
	puts(byte == 0xcc ? "tampered" : "intact");
	close(fd);
}

static void rewrite_code(void)
{
	void *page = code() - (uintptr_t)code() % 4096;
	toy_require(mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC) == 0, "mprotect");
	printf("%x\n", ++*(volatile uint8_t *)code());
}

static void run_child(void)
{
	int status;
	fflush(stdout);
	if (fork() == 0) {
		signal(SIGTRAP, SIG_DFL);
		exit(latecomer(NULL) != NULL);
	}
	wait(&status);
	printf("child: %d\n", status);
}

static void run_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, latecomer, NULL);
	pthread_join(thread, NULL);
}

static void commit(char deed)
{
	// clang-format off
	switch (deed) {
	case 'r': printf("%x\n", *(volatile uint8_t *)code()); break;
	case 'd': printf("%x\n", from_table()); break;
	case 'u': read_code_unseen(); break;
	case 'w': *(volatile uint8_t *)code() = 0; break;
	case 'p': rewrite_code(); break;
	case 'i': __asm__ volatile("int3"); break;
	case 'T': printf("%d\n", signal(SIGTRAP, on_trap) == SIG_DFL); break;
	case 't': printf("%d\n", signal(SIGTRAP, SIG_DFL) == SIG_DFL); break;
	case 'S': printf("%d\n", signal(SIGSEGV, on_fault) == SIG_DFL); break;
	case 'b': block_signals(); break;
	case 'l': latecomer(NULL); break;
	case 'h': run_thread(); break;
	case 'f': run_child(); break;
	case 's': printf("%d\n", system("exit 7")); break; // NOLINT(cert-env33-c)
	case 'e': fflush(stdout); execlp("echo", "echo", "replaced", NULL); break;
	case 'm': printf("%d\n", prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0)); break;
	default: break;
	}
	// clang-format on
}

static void commit_all(const char *deeds)
{
	while (*deeds)
		commit(*deeds++);
}

int main(int argc, char **argv)
{
	toy_require(argc == 3, "arguments");
	commit_all(argv[1]);
	char first = toy_read(STDIN_FILENO);
	commit_all(argv[2]);
	if (first == '!')
		commit_all(toy_text);
	return toy_judge();
}

/* Sets up unusual signal state before reading, checks it after, and then changes it. */
#include <signal.h>

#include "toy.h"

static volatile sig_atomic_t handled;

static void handle(int signal)
{
	handled = getpid() ? signal : 0;
}

static struct sigaction action_of(int signal)
{
	struct sigaction action;
	sigaction(signal, NULL, &action);
	return action;
}

static bool is_blocked(int signal)
{
	sigset_t mask;
	sigprocmask(SIG_BLOCK, NULL, &mask);
	return sigismember(&mask, signal);
}

static void set_up(char *stack, size_t stack_size)
{
	for (int signal = 1; signal < 32; signal++)
		toy_require(action_of(signal).sa_handler == SIG_DFL && !is_blocked(signal),
		            "defaults");
	struct sigaction blocking_all = { .sa_handler = handle };
	sigfillset(&blocking_all.sa_mask);
	sigaction(SIGUSR1, &blocking_all, NULL);
	sigaction(SIGSYS, &blocking_all, NULL);
	raise(SIGUSR1);
	signal(SIGCHLD, SIG_IGN);
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = stack_size }, NULL);
	sigset_t blocked;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGSYS);
	sigaddset(&blocked, SIGSEGV);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
}

int main(void)
{
	static char stack[1 << 16];
	set_up(stack, sizeof stack);
	toy_read(STDIN_FILENO);

	stack_t alternate;
	struct sigaction user = action_of(SIGUSR1);
	sigaltstack(NULL, &alternate);
	toy_require(handled == SIGUSR1 && sigismember(&user.sa_mask, SIGSYS), "a handler");
	toy_require(action_of(SIGCHLD).sa_handler == SIG_IGN &&
	                    action_of(SIGSYS).sa_handler == handle &&
	                    action_of(SIGSEGV).sa_handler == SIG_DFL,
	            "the actions");
	toy_require(is_blocked(SIGSYS) && is_blocked(SIGSEGV) && !is_blocked(SIGINT), "the mask");
	toy_require(alternate.ss_sp == stack, "the alternate stack");

	signal(SIGCHLD, SIG_DFL);
	signal(SIGSEGV, handle);
	sigprocmask(SIG_SETMASK, &user.sa_mask, NULL);
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	return toy_judge();
}

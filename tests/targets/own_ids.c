/* Uses its own process and thread ids, and locks that it took before it read, as the first byte
 * says. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "toy.h"

static pthread_t main_thread;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t written = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t *robust;

static void raise_again(int number)
{
	signal(number, SIG_DFL);
	kill(getpid(), number);
}

static void leave(int number)
{
	_exit(number);
}

static void *signal_main(void *unused)
{
	toy_require(pthread_kill(main_thread, SIGURG) == 0, "the main thread's id");
	return unused;
}

static void *outlive_main(void *unused)
{
	(void)unused;
	toy_require(pthread_join(main_thread, NULL) == 0, "joining the main thread");
	toy_require(pthread_mutex_lock(robust) == EOWNERDEAD, "a dead thread's mutex");
	exit(toy_judge());
}

static void take_locks(void)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	robust = malloc(sizeof *robust);
	pthread_mutex_init(robust, &attributes);
	pthread_mutex_lock(robust);
	pthread_mutex_lock(&recursive);
	pthread_mutex_lock(&checked);
	pthread_rwlock_wrlock(&written);
}

static void release_locks(void)
{
	toy_require(pthread_mutex_trylock(&recursive) == 0, "a recursive mutex");
	toy_require(pthread_mutex_unlock(&checked) == 0, "a checked mutex");
	toy_require(pthread_mutex_unlock(robust) == 0, "a robust mutex");
	toy_require(pthread_rwlock_unlock(&written) == 0 && pthread_rwlock_trywrlock(&written) == 0,
	            "a read-write lock");
}

static void kill_child(void)
{
	int status;
	pid_t child = fork();
	if (child == 0)
		_exit(pause());
	toy_require(child > 1 && kill(child, SIGTERM) == 0, "killing a child");
	toy_require(waitpid(child, &status, 0) == child && WIFSIGNALED(status), "the child's end");
}

int main(void)
{
	pid_t saved = getpid();
	pthread_t other;
	clockid_t clock;
	struct timespec used;
	main_thread = pthread_self();
	take_locks();

	switch (toy_read(STDIN_FILENO)) {
	case 't':
		pthread_create(&other, NULL, signal_main, NULL);
		pthread_join(other, NULL);
		break;
	case 'j':
		pthread_create(&other, NULL, outlive_main, NULL);
		pthread_exit(NULL);
	case 'c':
		toy_require(pthread_getcpuclockid(main_thread, &clock) == 0 &&
		                    clock_gettime(clock, &used) == 0,
		            "the thread's clock");
		break;
	case 'C':
		kill_child();
		break;
	case 'r':
		signal(SIGSEGV, raise_again);
		raise(SIGSEGV);
		break;
	case 'q':
		pthread_sigqueue(main_thread, SIGABRT, (union sigval){ 0 });
		break;
	case 'g':
		tgkill(getpid(), gettid(), SIGBUS);
		break;
	case 's':
		kill(saved, SIGSEGV);
		break;
	case 'Q':
		sigqueue(saved, SIGRTMIN, (union sigval){ 0 });
		break;
	case 'w':
		signal(SIGUSR1, leave);
		kill(saved, SIGUSR1);
		return pause();
	default:
		break;
	}
	release_locks();
	return toy_judge();
}

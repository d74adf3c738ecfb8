/* Hands its input to a thread, which does what the first byte picks. With an argument, that thread
 * starts before the read, beside one that wakes on a timer and one that waits in the kernel. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "toy.h"

enum {
	HELPERS = 5,
	MS = 1000 * 1000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool has_job;
static int total, status;
static atomic_bool is_released;
static _Thread_local int own = 7;
static int ends[2];

static void *count_up(void *unused)
{
	toy_require(own++ == 7, "a thread's own variable");
	for (int i = 0; i < 10; i++) {
		pthread_mutex_lock(&lock);
		int before = total;
		sched_yield();
		total = before + 1;
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

static void count_together(void)
{
	pthread_t helpers[HELPERS];
	for (int i = 0; i < HELPERS; i++)
		pthread_create(&helpers[i], NULL, count_up, NULL);
	for (int i = 0; i < HELPERS; i++)
		pthread_join(helpers[i], NULL);
	printf("total %d\n", total);
}

static void *release(void *unused)
{
	is_released = true;
	return unused;
}

static void *tick(void *unused)
{
	while (usleep(50000) == 0)
		;
	return unused;
}

static void *wait_in_kernel(void *unused)
{
	poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, -1);
	is_released = true;
	return unused;
}

static void start(void *(*function)(void *))
{
	pthread_t thread;
	pthread_create(&thread, NULL, function, NULL);
	pthread_detach(thread);
}

static void wait_in_vain(void)
{
	struct timespec before, deadline, after;
	clock_gettime(CLOCK_MONOTONIC, &before);
	deadline = (struct timespec){ before.tv_sec + (before.tv_nsec + MS) / (1000L * MS),
		                      (before.tv_nsec + MS) % (1000L * MS) };
	pthread_mutex_lock(&lock);
	while (pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT)
		;
	pthread_mutex_unlock(&lock);
	clock_gettime(CLOCK_MONOTONIC, &after);
	toy_require((after.tv_sec - before.tv_sec) * 1000L * MS + after.tv_nsec - before.tv_nsec >=
	                    MS,
	            "the clock");
}

static void *work(void *unused)
{
	pthread_mutex_lock(&lock);
	while (!has_job)
		pthread_cond_wait(&changed, &lock);
	pthread_mutex_unlock(&lock);
	toy_require(own++ == 7 && gettid() != getpid(), "a thread's identity");
	char deed = toy_text[0];
	if (deed == 'c')
		count_together();
	if (deed == 'w')
		wait_in_vain();
	if (deed == 'd')
		start(tick);
	if (deed == 's')
		start(release);
	if (deed == 'p')
		toy_require(write(ends[1], "x", 1) == 1, "the pipe");
	while ((deed == 's' || deed == 'p') && !is_released)
		;
	if (deed == 'e')
		exit(3);
	if (deed == 'f')
		*(volatile char *)unused = 0; /* NOLINT: the fault is the point */
	if (deed == 'k')
		pthread_kill(pthread_self(), SIGUSR1);
	status = toy_judge();
	return unused;
}

int main(int argc, char **argv)
{
	(void)argv;
	pthread_t worker;
	bool is_early = argc > 1;
	if (is_early) {
		toy_require(pipe(ends) == 0, "a pipe");
		start(tick);
		start(wait_in_kernel);
		pthread_create(&worker, NULL, work, NULL);
	}
	toy_read(STDIN_FILENO);
	if (!is_early)
		pthread_create(&worker, NULL, work, NULL);
	pthread_mutex_lock(&lock);
	has_job = true;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	pthread_join(worker, NULL);
	toy_require(own == 7, "the first thread's own variable");
	return status;
}

/* Has a second thread read the input. argv[1] says when that thread starts. argv[2] may be
 * always-0, for that status, or signals, to raise a harmless one in every run. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "toy.h"

static pthread_t reader;
static sem_t go;

static void *read_input(void *unused)
{
	sem_wait(&go);
	toy_read(STDIN_FILENO);
	return unused;
}

static void start_if(const char *when, char **argv)
{
	if (strcmp(argv[1], when) == 0)
		pthread_create(&reader, NULL, read_input, NULL);
}

static void before_libraries(int argc, char **argv)
{
	(void)argc;
	sem_init(&go, 0, 0);
	start_if("before-shim", argv);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const preinit)(int, char **) = before_libraries;

int main(int argc, char **argv)
{
	start_if("before-read", argv);
	toy_size = (size_t)read(STDIN_FILENO, toy_text, 1);
	start_if("after-read", argv);
	sem_post(&go);
	pthread_join(reader, NULL);
	const char *extra = argc > 2 ? argv[2] : "";
	if (strcmp(extra, "signals") == 0)
		raise(SIGWINCH);
	int status = toy_judge();
	return strcmp(extra, "always-0") == 0 ? 0 : status;
}

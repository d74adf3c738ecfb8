/* example.c: use libbfuzz on a service. This starts a small server on the loopback interface, and
 * then finds its commands from nothing but its replies.
 *
 *     cc example.c $(pkg-config --cflags --libs bfuzz) -pthread && ./a.out
 */
#include <arpa/inet.h>
#include <bfuzz.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	MAX_MESSAGE_BYTES = 64,
	COMMANDS_WANTED = 20,
};

/* The server. Each request is a length byte and a message; each reply is one byte: '+' for a whole
 * command, '.' for the start of one, and '-' otherwise. */

/* In a pattern, '#' stands for a digit and '_' for a small letter. */
static char judge_against(const char *pattern, const uint8_t *message, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		int low = pattern[i] == '#' ? '0' : pattern[i] == '_' ? 'a' : pattern[i];
		int high = pattern[i] == '#' ? '9' : pattern[i] == '_' ? 'z' : pattern[i];
		if (!pattern[i] || message[i] < low || message[i] > high)
			return '-';
	}
	return pattern[size] ? '.' : '+';
}

static char judge(const uint8_t *message, size_t size)
{
	static const char *const patterns[] = { "PING;", "GET _;", "SET _=##;", "DROP _;" };
	char reply = '-';
	for (size_t i = 0; reply == '-' && i < sizeof patterns / sizeof *patterns; i++)
		reply = judge_against(patterns[i], message, size);
	return reply;
}

static void *serve(void *listener)
{
	int client = accept(*(int *)listener, NULL, NULL);
	uint8_t size;
	uint8_t message[UINT8_MAX];
	while (recv(client, &size, 1, 0) == 1 &&
	       (size == 0 || recv(client, message, size, MSG_WAITALL) == size)) {
		char reply = judge(message, size);
		send(client, &reply, 1, MSG_NOSIGNAL);
	}
	close(client);
	return NULL;
}

/* Starts the server on a port that the kernel picks, and gives a connection to it, or -1. */
static int start_server(int *listener, pthread_t *thread)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	socklen_t size = sizeof address;
	*listener = socket(AF_INET, SOCK_STREAM, 0);
	int connection = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(*listener, (struct sockaddr *)&address, size) < 0 || listen(*listener, 1) < 0 ||
	    getsockname(*listener, (struct sockaddr *)&address, &size) < 0 ||
	    connect(connection, (struct sockaddr *)&address, size) < 0 ||
	    pthread_create(thread, NULL, serve, listener) != 0)
		return -1;
	return connection;
}

/* The client: all that bfuzz needs is this function. */
static enum bfuzz_verdict validate(void *context, const uint8_t *input, size_t size, size_t *index)
{
	(void)index; /* this server does not say where the error is */
	int connection = *(int *)context;
	uint8_t request[1 + MAX_MESSAGE_BYTES] = { (uint8_t)size };
	memcpy(request + 1, input, size);
	char reply;
	if (send(connection, request, 1 + size, MSG_NOSIGNAL) < 0 ||
	    recv(connection, &reply, 1, 0) != 1)
		return BFUZZ_STOP;
	return reply == '+' ? BFUZZ_COMPLETE : reply == '.' ? BFUZZ_INCOMPLETE : BFUZZ_INCORRECT;
}

int main(void)
{
	int listener;
	pthread_t server;
	int connection = start_server(&listener, &server);
	if (connection < 0) {
		perror("cannot start the server");
		return EXIT_FAILURE;
	}

	struct bfuzz_options options = BFUZZ_OPTIONS_INIT;
	options.validate = validate;
	options.context = &connection;
	options.max_size = MAX_MESSAGE_BYTES;
	options.strategy = BFUZZ_STRATEGY_PAPER;
	char message[200];
	struct bfuzz *generator = bfuzz_create(&options, message, sizeof message);
	if (!generator) {
		fprintf(stderr, "%s\n", message);
		return EXIT_FAILURE;
	}

	int found = 0;
	const uint8_t *input;
	size_t size;
	for (; found < COMMANDS_WANTED && bfuzz_generate(generator, &input, &size) == BFUZZ_FOUND;
	     found++)
		printf("%.*s\n", (int)size, (const char *)input);

	bfuzz_destroy(generator);
	close(connection);
	pthread_join(server, NULL);
	close(listener);
	return found == COMMANDS_WANTED ? EXIT_SUCCESS : EXIT_FAILURE;
}

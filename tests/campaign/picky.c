/* picky.c: `picky SOURCE [ACTION [OPERAND]]` parses a file, and then does something more.
 *
 *     value: digit | "[" value... "]"
 *
 * SOURCE is a path, or "@" and a path, or "-" for the path in $SOURCE. "[7]" crashes it if $FRAIL
 * is set, once the action is done. With $NOSY set, it first tries for a socket and does without. */
#include <ctype.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static char text[4096];
static size_t size, at;

static _Noreturn void die(const char *subject)
{
	perror(subject);
	exit(2);
}

static _Noreturn void reject(const char *expected)
{
	fprintf(stderr, "picky 1.0 <\033[1m>\n");
	if (at == size)
		fprintf(stderr, "unexpected end of input\n");
	else
		fprintf(stderr, "offset %zu: expected %s\n", at, expected);
	exit(1);
}

static void parse_value(void)
{
	if (text[at] == '[') {
		for (at++; text[at] != ']';)
			parse_value();
	} else if (!isdigit((unsigned char)text[at])) {
		reject("a value");
	}
	at++;
}

static void *pause_for_ever(void *unused)
{
	while (pause() < 0)
		;
	return unused;
}

static void act(const char *action, const char *operand)
{
	if (strcmp(action, "write") == 0 || strcmp(action, "update") == 0) {
		FILE *file = fopen(operand, action[0] == 'w' ? "w" : "r+");
		/* An update needs the user's own contents, and not an earlier run's. */
		if (!file || (action[0] == 'u' && getc(file) != 'm'))
			die(operand);
		if (fseek(file, 0, SEEK_SET) != 0 || fputs(text, file) < 0 || fclose(file) != 0)
			die(operand);
	} else if (strcmp(action, "grow") == 0) {
		FILE *file = fopen(operand, "w");
		if (!file || ftruncate(fileno(file), 100 << 20) != 0)
			die(operand);
	} else if (strcmp(action, "read") == 0 && access(operand, R_OK) != 0) {
		die(operand);
	} else if (strcmp(action, "socket") == 0 && socket(AF_INET, SOCK_STREAM, 0) < 0) {
		die("socket");
	} else if (strcmp(action, "fail") == 0) {
		fputs(operand, stderr);
		exit(1);
	} else if (strcmp(action, "quit") == 0) {
		fputs("nothing to do\n", stderr);
		exit(2);
	} else if (strcmp(action, "exit") == 0) {
		exit((int)strtol(operand, NULL, 10));
	} else if (strcmp(action, "pause") == 0 && strstr(text, operand)) {
		pause_for_ever(NULL);
	} else if (strcmp(action, "join") == 0) {
		pthread_t thread;
		fputs(operand, stderr);
		if (pthread_create(&thread, NULL, pause_for_ever, NULL) == 0)
			pthread_join(thread, NULL);
	}
	while (strcmp(action, "doze") == 0)
		usleep(5000);
}

int main(int argc, char **argv)
{
	const char *path = argc < 2 || strcmp(argv[1], "-") == 0 ? getenv("SOURCE") : argv[1];
	if (getenv("NOSY"))
		close(socket(AF_INET, SOCK_STREAM, 0));
	FILE *file = path ? fopen(path + (path[0] == '@'), "r") : NULL;
	if (!file)
		die(path);
	size = fread(text, 1, sizeof text - 1, file);
	fclose(file);
	parse_value();
	if (at < size)
		reject("the end");
	if (argc > 2)
		act(argv[2], argc > 3 ? argv[3] : "");
	if (getenv("FRAIL") && strcmp(text, "[7]") == 0)
		raise(SIGSEGV);
	return 0;
}

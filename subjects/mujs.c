/* mujs.c: a driver for MuJS. It compiles the script and never runs it, so any input is safe. */
#include <mujs.h>
#include <stdlib.h>
#include <string.h>

#include "subject.h"

/* Making an interpreter costs far more than compiling a short script, so it is made once, before
 * the input is read. */
static js_State *interpreter;

__attribute__((constructor)) static void create_interpreter(void)
{
	interpreter = js_newstate(NULL, NULL, 0);
}

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	char *script = strndup(size ? (const char *)data : "", size);
	if (!interpreter || !script)
		abort();
	int status = SUBJECT_COMPLETE;
	if (js_ploadstring(interpreter, "script", script) != 0)
		status = subject_reject(messages, SUBJECT_INCORRECT, "%s\n",
		                        js_trystring(interpreter, -1, "error"));
	/* MuJS stops at a NUL, which would hide the rest. */
	if (status == SUBJECT_COMPLETE && strlen(script) != size)
		status = subject_reject(messages, SUBJECT_INCORRECT, "the script holds a NUL\n");
	js_pop(interpreter, 1);
	free(script);
	return status;
}

/* ini.c: a driver for inih, which reports the number of the first bad line. */
#include <ini.h>

#include "subject.h"

struct source {
	const uint8_t *data;
	size_t size;
};

/* As fgets. */
static char *read_line(char *line, int capacity, void *context)
{
	struct source *source = context;
	if (source->size == 0)
		return NULL;
	int size = 0;
	while (size + 1 < capacity && source->size > 0 && (size == 0 || line[size - 1] != '\n')) {
		line[size++] = (char)*source->data++;
		source->size--;
	}
	line[size] = '\0';
	return line;
}

static int take_entry(void *context, const char *section, const char *name, const char *value)
{
	(void)context;
	(void)section;
	(void)name;
	(void)value;
	return 1;
}

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	struct source source = { data, size };
	int line = ini_parse_stream(read_line, &source, take_entry, NULL);
	if (line != 0)
		return subject_reject(messages, SUBJECT_INCORRECT, "error on line %d\n", line);
	return SUBJECT_COMPLETE;
}

/* csv.c: a driver for libcsv in its strict mode, where a stray or open quote is an error. */
#include <csv.h>
#include <stdlib.h>

#include "subject.h"

static void take_field(void *field, size_t size, void *context)
{
	(void)field;
	(void)size;
	(void)context;
}

static void take_row(int terminator, void *context)
{
	(void)terminator;
	(void)context;
}

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	struct csv_parser parser;
	if (csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI) != 0)
		abort();
	size_t used = csv_parse(&parser, data, size, take_field, take_row, NULL);
	int status = SUBJECT_COMPLETE;
	if (used != size || csv_fini(&parser, take_field, take_row, NULL) != 0)
		status = subject_reject(messages, SUBJECT_INCORRECT, "%s at offset %zu\n",
		                        csv_strerror(csv_error(&parser)), used);
	csv_free(&parser);
	return status;
}

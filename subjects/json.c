/* json.c: a driver for cJSON, which reports an offset and no reason. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "subject.h"

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	/* Only with a final NUL can cJSON refuse trailing text, and point at the input's end. */
	char *text = calloc(size + 1, 1);
	if (!text)
		abort();
	if (size > 0)
		memcpy(text, data, size);
	const char *end = text;
	cJSON *value = cJSON_ParseWithLengthOpts(text, size + 1, &end, 1);
	int status = SUBJECT_COMPLETE;
	if (!value)
		status = subject_reject(messages, SUBJECT_INCORRECT, "error at offset %td\n",
		                        end - text);
	cJSON_Delete(value);
	free(text);
	return status;
}

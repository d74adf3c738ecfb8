#include "campaign/store/response_table.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

const struct response_row *response_table_furthest(const struct response_table *table)
{
	return table->count && table->rows[0].is_furthest ? &table->rows[0] : NULL;
}

void response_row_print(const struct response_row *row, struct buffer *text)
{
	if (row->words[0])
		buffer_append_format(text, "%s and \"%s\"", row->ending, row->words);
	else
		buffer_append_format(text, "%s and no output", row->ending);
}

void response_table_summarise(const struct response_table *table, size_t most, struct buffer *text)
{
	if (table->count)
		buffer_append_format(
			text, "\nWhat the target said to %s input%s (* the furthest):\n",
			text_of_count(table->inputs).text, table->inputs == 1 ? "" : "s");
	for (size_t i = 0; i < size_min(table->count, most); i++) {
		const struct response_row *row = &table->rows[i];
		buffer_append_format(text, "%c %11s  %s, %s, as for `%s`\n",
		                     row->is_furthest ? '*' : ' ', text_of_count(row->count).text,
		                     row->verdict, row->ending, row->example);
		if (row->words[0])
			buffer_append_format(text, "%15s| %s\n", "", row->words);
	}
}

void response_table_print(const struct response_table *table, struct buffer *text)
{
	buffer_append_format(text, "inputs\t%" PRIu64 "\n", table->inputs);
	for (const struct response_row *row = table->rows; row < table->rows + table->count; row++)
		buffer_append_format(text, "%s\t%" PRIu64 "\t%s\t%s\t%s\t%s\n",
		                     row->is_furthest ? "furthest" : "common", row->count,
		                     row->verdict, row->ending, row->example, row->words);
	if (table->advice[0])
		buffer_append_format(text, "advice\t%s\n", table->advice);
}

static const char *next_field(char **rest)
{
	return *rest ? strsep(rest, "\t") : "";
}

static void parse_line(struct response_table *table, char *rest)
{
	const char *kind = next_field(&rest);
	bool is_furthest = strcmp(kind, "furthest") == 0;
	if (strcmp(kind, "inputs") == 0)
		table->inputs = strtoull(next_field(&rest), NULL, 10);
	if (strcmp(kind, "advice") == 0)
		strlcpy(table->advice, next_field(&rest), sizeof table->advice);
	if ((!is_furthest && strcmp(kind, "common") != 0) || table->count == RESPONSE_TABLE_ROWS)
		return;
	struct response_row *row = &table->rows[table->count++];
	row->is_furthest = is_furthest;
	row->count = strtoull(next_field(&rest), NULL, 10);
	strlcpy(row->verdict, next_field(&rest), sizeof row->verdict);
	strlcpy(row->ending, next_field(&rest), sizeof row->ending);
	strlcpy(row->example, next_field(&rest), sizeof row->example);
	strlcpy(row->words, next_field(&rest), sizeof row->words);
}

void response_table_parse(struct response_table *table, struct bytes text)
{
	struct buffer copy = { 0 };
	*table = (struct response_table){ 0 };
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = text.data[i];
		buffer_append_byte(&copy, text_is_printable(byte) || byte == '\t' || byte == '\n'
		                                  ? byte
		                                  : '?');
	}
	for (char *rest = (char *)buffer_string(&copy); rest;)
		parse_line(table, strsep(&rest, "\n"));
	buffer_finish(&copy);
}

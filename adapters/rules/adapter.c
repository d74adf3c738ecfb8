#include "adapters/rules/adapter.h"

#include <stdlib.h>
#include <unistd.h>

#include "adapters/rules/builtin.h"
#include "adapters/rules/learned.h"
#include "adapters/rules/message.h"
#include "adapters/rules/rules.h"
#include "adapters/rules/text.h"
#include "base/escape.h"
#include "base/file.h"

static void explain_unknown_name(const char *name, struct error *err)
{
	struct buffer text = { 0 };
	buffer_append_format(&text, "'");
	escape_for_display(&text, bytes_of_string(name), 200);
	buffer_append_format(&text, "' is neither a rule file nor a built-in adapter (");
	for (size_t i = 0; builtin_adapters[i].name; i++)
		buffer_append_format(&text, "%s%s", i ? ", " : "", builtin_adapters[i].name);
	error_set(err, 0, "%s); leave out --adapter to have one inferred", buffer_string(&text));
	buffer_finish(&text);
}

struct adapter *adapter_load(const char *name_or_path, struct error *err)
{
	for (const struct builtin_adapter *builtin = builtin_adapters; builtin->name; builtin++)
		if (strcmp(builtin->name, name_or_path) == 0)
			return adapter_parse(bytes_of_string(builtin->text), builtin->name, err);

	if (access(name_or_path, F_OK) != 0 && errno == ENOENT) {
		explain_unknown_name(name_or_path, err);
		return NULL;
	}
	struct buffer text = { 0 };
	struct adapter *adapter = NULL;
	if (file_read(name_or_path, ADAPTER_MAX_BYTES, &text, err))
		adapter = adapter_parse(buffer_view(&text), name_or_path, err);
	buffer_finish(&text);
	return adapter;
}

void adapter_destroy(struct adapter *adapter)
{
	if (!adapter)
		return;
	for (size_t i = 0; i < adapter->rule_count; i++)
		for (size_t source = 0; source < SOURCE_COUNT; source++) {
			pattern_destroy(adapter->rules[i].patterns[source]);
			pattern_destroy(adapter->rules[i].vetoes[source]);
		}
	free(adapter->rules);
	shapes_destroy(adapter->shapes);
	bytes_list_finish(&adapter->junk);
	pattern_list_finish(&adapter->expected);
	pattern_list_finish(&adapter->message.noise);
	pattern_destroy(adapter->message.filter);
	bytes_list_finish(&adapter->tokens);
	buffer_finish(&adapter->suffix);
	buffer_finish(&adapter->prefix);
	buffer_finish(&adapter->source);
	free(adapter);
}

void adapter_print(const struct adapter *adapter, struct buffer *text)
{
	buffer_append(text, text_trim(buffer_view(&adapter->source)));
	buffer_append_byte(text, '\n');
	learned_print(adapter->shapes, text);
}

const char *adapter_builtin_name(size_t index)
{
	const struct builtin_adapter *builtin = builtin_adapters;
	for (; builtin->name && index > 0; index--)
		builtin++;
	return builtin->name;
}

struct bytes adapter_prefix(const struct adapter *adapter)
{
	return buffer_view(&adapter->prefix);
}

struct bytes adapter_suffix(const struct adapter *adapter)
{
	return buffer_view(&adapter->suffix);
}

bool adapter_accepts_waiting(const struct adapter *adapter)
{
	return adapter->accepts_waiting;
}

void adapter_accept_waiting(struct adapter *adapter)
{
	if (adapter->accepts_waiting)
		return;
	/* Settings come before the first rule. */
	struct bytes old = buffer_view(&adapter->source);
	size_t rules = size_min(text_find(old, bytes_of_string("\n[")), old.size);
	struct buffer source = { 0 };
	buffer_append(&source, bytes_slice(old, 0, rules));
	buffer_append_format(&source, "\n# It stays open on a good input.\nwaiting = accept\n");
	buffer_append(&source, bytes_slice(old, rules, old.size));
	buffer_finish(&adapter->source);
	adapter->source = source;
	adapter->accepts_waiting = true;
}

const struct bytes_list *adapter_tokens(const struct adapter *adapter)
{
	return &adapter->tokens;
}

void adapter_describe(const struct adapter *adapter, const struct observation *response,
                      struct buffer *text)
{
	const size_t most_bytes = 160;
	if (response->end != RUN_EXITED) {
		buffer_append_format(text,
		                     response->end == RUN_SIGNALED ? "a crash" : "a time-out");
		return;
	}
	const struct message_format *format = &adapter->message;
	struct bytes output = message_output(format, response), line;
	buffer_append_format(text, "status %d and ", response->code);
	if (!(format->filter && message_find_filtered(format, output, &line)) &&
	    !message_next(format, &output, &line)) {
		buffer_append_format(text, "no output");
		return;
	}
	buffer_append_byte(text, '"');
	escape_for_display(text, line, most_bytes);
	buffer_append_byte(text, '"');
}

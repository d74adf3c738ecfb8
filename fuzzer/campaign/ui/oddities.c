#include "campaign/ui/oddities.h"

#include <bsd/string.h>

#include "base/ascii.h"
#include "base/escape.h"
#include "base/text.h"
#include "target/cause.h"
#include "target/panic.h"

enum {
	SHOWN_INPUT_BYTES = 60,
	/* Programs accept with 0, and reject with 1 or 2. */
	LAST_ORDINARY_STATUS = 2,
};

/* What a rule can look for in standard error. */
static void append_mark(struct buffer *mark, struct bytes input,
                        const struct observation *observation)
{
	struct panic panic;
	if (panic_find(observation, input, &panic))
		buffer_append(mark, panic.type.size ? panic.type : panic.place);
	else
		buffer_append(mark, cause_find_alarm(observation->err, input));
}

void oddities_add(struct oddities *oddities, struct bytes input,
                  const struct observation *observation, const char *why)
{
	if (oddities->count == ODDITIES_MAX)
		return;
	struct buffer text = { 0 };
	append_mark(&text, input, observation);
	struct oddity oddity = { .key = bytes_hash(buffer_view(&text), (uint64_t)observation->code),
		                 .why = why,
		                 .status = observation->code };
	size_t index = 0;
	while (index < oddities->count && oddities->items[index].key != oddity.key)
		index++;
	/* As a pattern, in which a dot stands for any byte. */
	for (size_t i = 0; i < text.size && i + 1 < sizeof oddity.message; i++) {
		uint8_t byte = text.data[i];
		bool is_literal = is_word_byte(byte) || byte == ' ' || byte == ':' || byte == '/';
		oddity.message[i] = (char)(is_literal ? byte : '.');
	}
	text.size = 0;
	escape_for_display(&text, input, SHOWN_INPUT_BYTES);
	strlcpy(oddity.input, buffer_string(&text), sizeof oddity.input);
	if (index == oddities->count)
		oddities->items[oddities->count++] = oddity;
	buffer_finish(&text);
}

void oddities_print(const struct oddities *oddities, const char *adapter_path, struct buffer *text)
{
	if (oddities->count == 0)
		return;
	buffer_append_format(
		text, "\nOdd responses, not taken for crashes. To make one a finding, put its rule "
		      "before\nthe other rules in ");
	text_append_shell_word(text, adapter_path);
	buffer_append_format(text, ", and resume:\n");
	for (size_t i = 0; i < oddities->count; i++) {
		const struct oddity *oddity = &oddities->items[i];
		buffer_append_format(text, "  # On `%s`; %s.\n", oddity->input, oddity->why);
		/* A rule of this status alone would match every sound run too. */
		if (oddity->status <= LAST_ORDINARY_STATUS && !oddity->message[0]) {
			buffer_append_format(text, "  # No rule can tell that from other runs. If "
			                           "it is a bug, have the handler abort.\n");
			continue;
		}
		buffer_append_format(text, "  [crash]\n  status = %d\n", oddity->status);
		if (oddity->message[0])
			buffer_append_format(text, "  stderr = %s\n", oddity->message);
	}
}

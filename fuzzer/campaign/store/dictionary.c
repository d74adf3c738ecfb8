#include "campaign/store/dictionary.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/store/folder.h"

bool dictionary_add(struct dictionary *dictionary, struct bytes token)
{
	if (token.size == 0 || !hash_map_add(&dictionary->hashes, bytes_hash(token, 0)))
		return false;
	bytes_list_add(&dictionary->tokens, token);
	return true;
}

void dictionary_finish(struct dictionary *dictionary)
{
	bytes_list_finish(&dictionary->tokens);
	hash_map_finish(&dictionary->hashes);
}

/* Reads what stands before the opening quote: a label, "@level", "[n]" and "=", all optional. */
static bool parse_label(struct bytes label, unsigned long *level)
{
	bool in_level = false;
	*level = 0;
	for (size_t i = 0; i < label.size; i++) {
		uint8_t byte = label.data[i];
		if (!isalnum(byte) && (byte == '\0' || !strchr("_-.@[]= \t", byte)))
			return false;
		if (in_level && isdigit(byte))
			*level = size_min(*level * 10 + (byte - '0'), UINT32_MAX);
		else
			in_level = byte == '@';
	}
	return true;
}

/* False after an unknown escape, which loses its backslash as in AFL++. */
static bool unescape(struct bytes value, struct buffer *token)
{
	bool is_known = true;
	for (size_t at = 0; at < value.size;) {
		uint8_t byte = value.data[at];
		struct bytes rest = bytes_slice(value, at, value.size);
		size_t used = byte == '\\' ? escape_read(rest, ESCAPE_DICTIONARY, &byte) : 1;
		if (used)
			buffer_append_byte(token, byte);
		else
			is_known = false;
		at += size_max(used, 1);
	}
	return is_known;
}

/* The last quote, if nothing but a comment follows it, such as libFuzzer's "# Uses: 12". */
static const uint8_t *find_closing_quote(struct bytes line)
{
	const uint8_t *quote = memrchr(line.data, '"', line.size), *end = line.data + line.size;
	const uint8_t *next = quote ? quote + 1 : end;
	while (next < end && isblank(*next))
		next++;
	return next == end || *next == '#' ? quote : NULL;
}

/* Gives what is wrong, or NULL. What can be used of a bad line is left in the token. */
static const char *parse_entry(struct bytes line, unsigned long *level, struct buffer *token)
{
	const uint8_t *quote = memchr(line.data, '"', line.size);
	const uint8_t *closing = find_closing_quote(line);
	size_t start = quote ? (size_t)(quote - line.data) : line.size;
	token->size = 0;
	if (!quote || !parse_label(bytes_slice(line, 0, start), level))
		return "expected a token in double quotes, as in \"while\" or name=\"while\"";
	if (!closing || closing == quote)
		return "the line must end with the token's closing quote";
	bool is_known =
		unescape(bytes_slice(line, start + 1, (size_t)(closing - line.data)), token);
	if (token->size > DICTIONARY_MAX_TOKEN_BYTES) {
		token->size = 0;
		return "the token is over the limit of 128 bytes";
	}
	return is_known ? NULL
	                : "unknown escape; write \\\\ for a backslash, \\\" for a quote or \\xNN";
}

/* Whether reading may go on after the fault. */
static bool tolerate(const struct dictionary *dictionary, const struct error *fault,
                     const char *outcome)
{
	if (!dictionary->warn)
		return false;
	char *message = alloc_format("%s. %s", fault->message, outcome);
	dictionary->warn(message);
	free(message);
	return true;
}

bool dictionary_parse(struct dictionary *dictionary, struct bytes text, unsigned long max_level,
                      const char *name, struct error *err)
{
	if (text.size >= 2 &&
	    (!memcmp(text.data, "\xff\xfe", 2) || !memcmp(text.data, "\xfe\xff", 2)))
		return fail(err, "%s is in UTF-16. Save it as UTF-8", name);
	if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
		text = bytes_slice(text, 3, text.size);

	struct buffer token = { 0 };
	bool ok = true;
	size_t number = 0;
	for (struct bytes line; ok && text_next_line(&text, &line);) {
		number++;
		if (line.size == 0 || line.data[0] == '#')
			continue;
		unsigned long level = 0;
		const char *fault = parse_entry(line, &level, &token);
		if (fault) {
			error_set(err, 0, "%s:%zu: %s", name, number, fault);
			ok = tolerate(dictionary, err,
			              token.size ? "The backslash is dropped"
			                         : "The line is left out");
		}
		if (ok && level <= max_level)
			dictionary_add(dictionary, buffer_view(&token));
	}
	buffer_finish(&token);
	return ok;
}

static bool load_folder(struct dictionary *dictionary, const char *path, struct error *err)
{
	struct bytes_list files = { 0 };
	struct buffer token = { 0 };
	size_t total_bytes = 0;
	bool ok = folder_find_files(path, &files, err);
	for (size_t i = 0; ok && i < files.count; i++) {
		if (!file_read((const char *)files.items[i].data, DICTIONARY_MAX_TOKEN_BYTES,
		               &token, err)) {
			ok = tolerate(dictionary, err, "The file is left out");
			continue;
		}
		total_bytes += token.size;
		dictionary_add(dictionary, buffer_view(&token));
		ok = total_bytes <= DICTIONARY_MAX_FILE_BYTES ||
		     fail(err, "the files in %s are over the limit of %zu bytes in all", path,
		          DICTIONARY_MAX_FILE_BYTES);
	}
	buffer_finish(&token);
	bytes_list_finish(&files);
	return ok;
}

bool dictionary_load(struct dictionary *dictionary, const char *source, struct error *err)
{
	if (path_is_folder(source))
		return load_folder(dictionary, source, err);

	char *path = alloc_format("%s", source);
	char *at = strrchr(path, '@');
	unsigned long level = 0;
	if (at && at[1] && !at[1 + strspn(at + 1, "0123456789")] && !path_exists(path)) {
		level = strtoul(at + 1, NULL, 10);
		*at = '\0';
	}
	struct buffer text = { 0 };
	bool ok = file_read(path, DICTIONARY_MAX_FILE_BYTES, &text, err) &&
	          dictionary_parse(dictionary, buffer_view(&text), level, path, err);
	buffer_finish(&text);
	free(path);
	return ok;
}

void dictionary_print(const struct dictionary *dictionary, struct buffer *text)
{
	buffer_append(text, bytes_of_string("# Tokens that the target treats as special.\n"));
	for (size_t i = 0; i < dictionary->tokens.count; i++) {
		struct bytes token = dictionary->tokens.items[i];
		if (token.size > DICTIONARY_MAX_PRINTED_TOKEN_BYTES)
			continue;
		escape_quoted(text, token, ESCAPE_DICTIONARY);
		buffer_append_byte(text, '\n');
	}
}

#include "campaign/dictionary.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "campaign/folder.h"
#include "campaign/text.h"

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

/* Gives what is wrong, or NULL. Dictionaries in the wild use \n, \r and \t, so those pass too. */
static const char *unescape(struct bytes value, struct buffer *token)
{
	static const char letters[] = "\\\"nrt";
	static const char meanings[] = "\\\"\n\r\t";
	token->size = 0;
	for (size_t i = 0; i < value.size; i++) {
		const uint8_t *at = &value.data[i];
		size_t left = value.size - i - 1;
		const char *letter = left ? memchr(letters, at[1], sizeof letters - 1) : NULL;
		if (*at != '\\') {
			buffer_append_byte(token, *at);
		} else if (letter) {
			buffer_append_byte(token, (uint8_t)meanings[letter - letters]);
			i++;
		} else if (left >= 3 && tolower(at[1]) == 'x' && isxdigit(at[2]) &&
		           isxdigit(at[3])) {
			int byte = text_hex_digit(at[2]) * 16 + text_hex_digit(at[3]);
			buffer_append_byte(token, (uint8_t)byte);
			i += 3;
		} else {
			return "unknown escape; write \\\\ for a backslash, \\\" for a quote or "
			       "\\xNN";
		}
	}
	if (token->size > DICTIONARY_MAX_TOKEN_BYTES)
		return "the token is over the limit of 128 bytes";
	return NULL;
}

static const char *parse_entry(struct bytes line, unsigned long *level, struct buffer *token)
{
	const uint8_t *quote = memchr(line.data, '"', line.size);
	size_t start = quote ? (size_t)(quote - line.data) : line.size;
	if (!quote || !parse_label(bytes_slice(line, 0, start), level))
		return "expected a token in double quotes, as in \"while\" or name=\"while\"";
	if (start == line.size - 1 || line.data[line.size - 1] != '"')
		return "the line must end with the token's closing quote";
	return unescape(bytes_slice(line, start + 1, line.size - 1), token);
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
	const char *fault = NULL;
	size_t number = 0;
	for (struct bytes line; !fault && text_next_line(&text, &line);) {
		number++;
		if (line.size == 0 || line.data[0] == '#')
			continue;
		unsigned long level = 0;
		fault = parse_entry(line, &level, &token);
		if (!fault && level <= max_level)
			dictionary_add(dictionary, buffer_view(&token));
	}
	buffer_finish(&token);
	return !fault || fail(err, "%s:%zu: %s", name, number, fault);
}

static bool load_folder(struct dictionary *dictionary, const char *path, struct error *err)
{
	struct bytes_list tokens = { 0 };
	bool ok = folder_read_all(path, DICTIONARY_MAX_TOKEN_BYTES, DICTIONARY_MAX_FILE_BYTES,
	                          &tokens, err);
	for (size_t i = 0; i < tokens.count; i++)
		dictionary_add(dictionary, tokens.items[i]);
	bytes_list_finish(&tokens);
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
		buffer_append_byte(text, '"');
		for (size_t at = 0; at < token.size; at++) {
			uint8_t byte = token.data[at];
			if (!text_is_printable(byte))
				buffer_append_format(text, "\\x%02x", byte);
			else if (byte == '"' || byte == '\\')
				buffer_append_format(text, "\\%c", byte);
			else
				buffer_append_byte(text, byte);
		}
		buffer_append(text, bytes_of_string("\"\n"));
	}
}

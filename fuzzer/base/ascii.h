/* ascii.h: kinds of bytes, whatever the locale. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

static inline bool is_lower(uint8_t byte)
{
	return byte >= 'a' && byte <= 'z';
}

static inline bool is_upper(uint8_t byte)
{
	return byte >= 'A' && byte <= 'Z';
}

static inline bool is_letter(uint8_t byte)
{
	return is_lower(byte | 0x20);
}

static inline bool is_digit(uint8_t byte)
{
	return byte >= '0' && byte <= '9';
}

/* A byte of an identifier in most languages. */
static inline bool is_word_byte(uint8_t byte)
{
	return is_letter(byte) || is_digit(byte) || byte == '_';
}

static inline bool is_space(uint8_t byte)
{
	return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool is_graphic(uint8_t byte)
{
	return byte > ' ' && byte < 0x7f;
}

static inline bool is_punctuation(uint8_t byte)
{
	return is_graphic(byte) && !is_word_byte(byte);
}

static inline bool is_quote(uint8_t byte)
{
	return byte == '\'' || byte == '"' || byte == '`';
}

static inline uint8_t to_lower(uint8_t byte)
{
	return is_upper(byte) ? (uint8_t)(byte | 0x20) : byte;
}

static inline uint8_t to_upper(uint8_t byte)
{
	return is_lower(byte) ? (uint8_t)(byte & ~0x20) : byte;
}

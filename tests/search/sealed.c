/* sealed.c: a checker of a small binary format, for the tests of the comparison solver.
 *
 *     file   = "SEAL" 0x1a2b3c4d(little-endian) { record } 'E'
 *     record = tag length(2 bytes, big-endian) sum(2 bytes, little-endian) payload
 *
 * The sum covers the payload, and is checked before it. A 'P' record holds a point of 8 bytes, a
 * 'T' record the text "hello, world", and a 'Z' record a zlib stream. An 'X' record whose payload
 * starts with 0xfeedface crashes it. It exits with 1 on any error, and prints nothing but the tags
 * of a valid file. With --loud, the file is just three or more bytes and their sum in four bytes,
 * and a wrong sum is reported. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static uint8_t file[4096];

static void require(int condition)
{
	if (!condition)
		exit(1);
}

static uint32_t sum_of(const uint8_t *data, size_t size)
{
	uint32_t sum = 0x5eed;
	for (size_t i = 0; i < size; i++)
		sum = (sum << 5 | sum >> 27) * 33 + data[i];
	return sum;
}

static uint32_t word_at(const uint8_t *at)
{
	uint32_t word;
	memcpy(&word, at, sizeof word);
	return word;
}

static void check_payload(uint8_t tag, const uint8_t *payload, size_t size)
{
	uint8_t plain[512];
	uLongf plain_size = sizeof plain;
	if (tag == 'P')
		require(size == 8 && word_at(payload) == 1000 && word_at(payload + 4) > 70000);
	else if (tag == 'T')
		require(size == 12 && memcmp(payload, "hello, world", size) == 0);
	else if (tag == 'Z')
		require(uncompress(plain, &plain_size, payload, size) == Z_OK && plain_size > 0);
	else if (tag == 'X' && size >= 4 && word_at(payload) == 0xfeedface)
		abort();
	else
		exit(1);
}

static int check_loudly(size_t size)
{
	require(size >= 7);
	uint32_t stored = word_at(file + size - 4), sum = sum_of(file, size - 4);
	if (stored != sum)
		fprintf(stderr, "bad sum (computed %08x, expected %08x)\n", sum, stored);
	return stored != sum;
}

int main(int argc, char **argv)
{
	size_t size = fread(file, 1, sizeof file, stdin);
	if (argc > 1 && strcmp(argv[1], "--loud") == 0)
		return check_loudly(size);
	require(size > 8 && memcmp(file, "SEAL", 4) == 0 && word_at(file + 4) == 0x1a2b3c4d);
	char tags[sizeof file] = "";
	size_t at = 8;
	for (size_t count = 0; at + 5 <= size && file[at] != 'E'; count++) {
		size_t length = (size_t)(file[at + 1] << 8 | file[at + 2]);
		require(length <= size - at - 5);
		require((uint16_t)sum_of(file + at + 5, length) ==
		        (file[at + 3] | file[at + 4] << 8));
		check_payload(file[at], file + at + 5, length);
		tags[count] = (char)file[at];
		at += 5 + length;
	}
	require(at + 1 == size && file[at] == 'E');
	puts(tags);
	return 0;
}

/* cairn.c: a silent checker for an invented binary format, on which to try the guided search.
 * A cairn file holds the waypoints of a survey, in at most 64 KiB. Numbers are little-endian.
 *
 *     file   = header { record } end
 *     header = 8B "CRN" version:u8 flags:u8 records:u16
 *     record = tag:2 size:u16 body:size
 *     end    = "EN" 4:u16 checksum:u32
 *
 * The version is 1 or 2, and only the low two flags may be set. "records" counts those at the top
 * level, without the end. The checksum covers every byte before it, and nothing follows it.
 *
 *     PT  point   latitude:i32 longitude:i32, in millionths of a degree and on the globe
 *     DT  date    year:u16 month:u8 day:u8, from 1900 to 2199; version 2 only
 *     NM  name    1 to 32 letters, digits and "_", with a letter first, and then a zero byte
 *     HT  heights count:u16, at least 1, and that many of u16, none less than the one before
 *     GR  group   one or more records, at most 4 groups deep
 *     LK  link    index:u16 tag:2, of a record that ended earlier, counted from 0 as they end
 *     RL  raster  size:u16 and pairs of run:u8 value:u8, whose runs are not 0 and add up to size
 *
 * It reads standard input and exits 0 or 1. --kinds prints the kinds of record in a valid input.
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_FILE 65536
#define MAX_RECORDS 256
#define MAX_DEPTH 4
#define HEADER_SIZE 8
#define END_SIZE 8

enum kind {
	POINT,
	DATE,
	NAME,
	HEIGHTS,
	GROUP,
	LINK,
	RASTER,
	KINDS
};

struct reader {
	unsigned version;
	unsigned count; /* of the records that have ended */
	enum kind kinds[MAX_RECORDS];
};

static const char tags[KINDS][3] = { "PT", "DT", "NM", "HT", "GR", "LK", "RL" };
static const char *const names[KINDS] = { "point", "date", "name",  "heights",
	                                  "group", "link", "raster" };

static unsigned u16(const uint8_t *at)
{
	return at[0] | (unsigned)at[1] << 8;
}

static uint32_t u32(const uint8_t *at)
{
	return u16(at) | (uint32_t)u16(at + 2) << 16;
}

static uint32_t checksum(const uint8_t *data, size_t size)
{
	uint32_t sum = 0x5ca1ab1e;
	for (size_t i = 0; i < size; i++)
		sum = ((sum << 7 | sum >> 25) ^ data[i]) * 40503 + (uint32_t)i;
	return sum ^ sum >> 15;
}

static bool within(const uint8_t *at, int32_t limit)
{
	return (int32_t)u32(at) >= -limit && (int32_t)u32(at) <= limit;
}

static bool is_date(const uint8_t *body, size_t size)
{
	return size == 4 && u16(body) >= 1900 && u16(body) <= 2199 && body[2] >= 1 &&
	       body[2] <= 12 && body[3] >= 1 && body[3] <= 31;
}

static bool is_name(const uint8_t *body, size_t size)
{
	if (size < 2 || size > 33 || !isalpha(body[0]) || body[size - 1] != 0)
		return false;
	for (size_t i = 1; i < size - 1; i++)
		if (!isalnum(body[i]) && body[i] != '_')
			return false;
	return true;
}

static bool is_heights(const uint8_t *body, size_t size)
{
	if (size < 4 || size != 2 + 2 * (size_t)u16(body))
		return false;
	for (size_t i = 4; i < size; i += 2)
		if (u16(body + i) < u16(body + i - 2))
			return false;
	return true;
}

static bool is_link(const struct reader *reader, const uint8_t *body, size_t size)
{
	return size == 4 && u16(body) < reader->count &&
	       memcmp(body + 2, tags[reader->kinds[u16(body)]], 2) == 0;
}

static bool is_raster(const uint8_t *body, size_t size)
{
	size_t total = 0;
	if (size < 4 || size % 2 != 0)
		return false;
	for (size_t i = 2; i < size; i += 2) {
		if (body[i] == 0)
			return false;
		total += body[i];
	}
	return total == u16(body);
}

static int read_records(struct reader *reader, const uint8_t *at, size_t size, unsigned depth);

static bool is_body(struct reader *reader, enum kind kind, const uint8_t *body, size_t size,
                    unsigned depth)
{
	switch (kind) {
	case POINT:
		return size == 8 && within(body, 90000000) && within(body + 4, 180000000);
	case DATE:
		return reader->version == 2 && is_date(body, size);
	case NAME:
		return is_name(body, size);
	case HEIGHTS:
		return is_heights(body, size);
	case GROUP:
		return depth < MAX_DEPTH && read_records(reader, body, size, depth + 1) > 0;
	case LINK:
		return is_link(reader, body, size);
	case RASTER:
		return is_raster(body, size);
	default:
		return false;
	}
}

/* Returns how many records fill the bytes, or -1. */
static int read_records(struct reader *reader, const uint8_t *at, size_t size, unsigned depth)
{
	int count = 0;

	for (; size > 0; count++) {
		enum kind kind = POINT;
		if (size < 4 || u16(at + 2) > size - 4)
			return -1;
		size_t length = u16(at + 2);
		while (kind < KINDS && memcmp(at, tags[kind], 2) != 0)
			kind++;
		if (!is_body(reader, kind, at + 4, length, depth) || reader->count == MAX_RECORDS)
			return -1;
		reader->kinds[reader->count++] = kind;
		at += 4 + length;
		size -= 4 + length;
	}
	return count;
}

static bool is_file(struct reader *reader, const uint8_t *data, size_t size)
{
	if (size < HEADER_SIZE + END_SIZE || size > MAX_FILE || memcmp(data, "\213CRN", 4) != 0)
		return false;
	reader->version = data[4];
	if (reader->version < 1 || reader->version > 2 || data[5] > 3)
		return false;
	const uint8_t *end = data + size - END_SIZE;
	if (memcmp(end, "EN", 2) != 0 || u16(end + 2) != 4 ||
	    u32(end + 4) != checksum(data, size - 4))
		return false;
	return read_records(reader, data + HEADER_SIZE, size - HEADER_SIZE - END_SIZE, 0) ==
	       (int)u16(data + 6);
}

int main(int argc, char **argv)
{
	static uint8_t data[MAX_FILE + 1];
	struct reader reader = { 0 };
	bool held[KINDS] = { false };

	if (!is_file(&reader, data, fread(data, 1, sizeof(data), stdin)))
		return 1;
	for (unsigned i = 0; i < reader.count; i++)
		held[reader.kinds[i]] = true;
	if (argc > 1 && strcmp(argv[1], "--kinds") == 0)
		for (unsigned kind = 0; kind < KINDS; kind++)
			if (held[kind])
				puts(names[kind]);
	return 0;
}

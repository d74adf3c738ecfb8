/* ferry.c: a silent checker for an invented stream of frames, on which to try the guided search.
 * A ferry stream is the log of a session, in at most 64 KiB. Numbers are big-endian.
 *
 *     stream = "FY" 1A E7 rest:u24 frame { frame }
 *     frame  = kind:u8 size:varint payload:size check:u16
 *     text   = size:u8 and that many printable bytes, at least 1
 *
 * "rest" is the number of bytes after it. A varint has seven bits to a byte, the high ones first,
 * and the top bit set in all but the last of its 1 to 3 bytes. Each check covers its own frame and
 * starts from the check before it. The first frame is a hello, and no other is.
 *
 *     11  hello    version:u8, from 3 to 5, and a text
 *     24  open     channel:u8, from 1 to 15 and not open, and rate:u32, one of three
 *     37  data     channel:u8, which is open, and at least 2 bytes
 *     4A  close    channel:u8, which is open
 *     5D  clock    time:u48, later than the last clock's and than 0
 *     70  options  one or more of a text and type:u8, then a u16 for "n" or a text for "s"
 *     83  bitmap   width:u8 height:u8, neither 0, and a bit for each cell, padded to a byte
 *
 * It reads standard input and exits 0 or 1. --kinds prints the kinds of frame in a valid input.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_STREAM 65536
#define CHANNELS 16

/* Once a read has passed the end, it stays failed and gives zeros. */
struct cursor {
	const uint8_t *at;
	size_t left;
	bool failed;
};

struct session {
	bool is_greeted;
	bool is_open[CHANNELS];
	uint64_t time;
	uint16_t check;
};

static struct cursor take(struct cursor *from, size_t size)
{
	if (size > from->left)
		return *from = (struct cursor){ .failed = true };
	struct cursor part = { from->at, size, from->failed };
	from->at += size;
	from->left -= size;
	return part;
}

static uint64_t number(struct cursor *from, size_t width)
{
	struct cursor digits = take(from, width);
	uint64_t value = 0;
	for (size_t i = 0; i < digits.left; i++)
		value = value << 8 | digits.at[i];
	return value;
}

static size_t varint(struct cursor *from)
{
	size_t value = 0;
	for (int i = 0; i < 3; i++) {
		size_t byte = number(from, 1);
		value = value << 7 | (byte & 0x7f);
		if (byte < 0x80)
			return value;
	}
	return SIZE_MAX;
}

static bool read_text(struct cursor *from)
{
	struct cursor text = take(from, number(from, 1));
	for (size_t i = 0; i < text.left; i++)
		if (text.at[i] < ' ' || text.at[i] > '~')
			return false;
	return text.left > 0;
}

static bool read_hello(struct session *session, struct cursor *payload)
{
	uint64_t version = number(payload, 1);
	session->is_greeted = true;
	return version >= 3 && version <= 5 && read_text(payload);
}

static bool read_open(struct session *session, struct cursor *payload)
{
	uint64_t channel = number(payload, 1), rate = number(payload, 4);
	if (channel == 0 || channel >= CHANNELS || session->is_open[channel])
		return false;
	session->is_open[channel] = true;
	return rate == 9600 || rate == 57600 || rate == 921600;
}

static bool read_data(struct session *session, struct cursor *payload)
{
	uint64_t channel = number(payload, 1);
	return channel < CHANNELS && session->is_open[channel] &&
	       take(payload, payload->left).left >= 2;
}

static bool read_close(struct session *session, struct cursor *payload)
{
	uint64_t channel = number(payload, 1);
	if (channel >= CHANNELS || !session->is_open[channel])
		return false;
	session->is_open[channel] = false;
	return true;
}

static bool read_clock(struct session *session, struct cursor *payload)
{
	uint64_t last = session->time;
	session->time = number(payload, 6);
	return session->time > last;
}

static bool read_options(struct session *session, struct cursor *payload)
{
	(void)session;
	do {
		if (!read_text(payload))
			return false;
		uint64_t type = number(payload, 1);
		if (type == 'n')
			number(payload, 2);
		else if (type != 's' || !read_text(payload))
			return false;
	} while (payload->left > 0);
	return true;
}

static bool read_bitmap(struct session *session, struct cursor *payload)
{
	(void)session;
	size_t width = number(payload, 1), height = number(payload, 1);
	return take(payload, (width * height + 7) / 8).left > 0;
}

static const struct kind {
	uint8_t code;
	const char *name;
	bool (*read)(struct session *session, struct cursor *payload);
} kinds[] = {
	{ 0x11, "hello", read_hello },   { 0x24, "open", read_open },
	{ 0x37, "data", read_data },     { 0x4a, "close", read_close },
	{ 0x5d, "clock", read_clock },   { 0x70, "options", read_options },
	{ 0x83, "bitmap", read_bitmap },
};

#define KINDS (sizeof kinds / sizeof *kinds)

static uint16_t checksum(uint16_t start, const uint8_t *data, size_t size)
{
	unsigned low = start & 0xff, high = start >> 8;
	for (size_t i = 0; i < size; i++) {
		low = (low * 3 + data[i] + 29) % 251;
		high = (high ^ low) * 5 % 256;
	}
	return (uint16_t)(high << 8 | low);
}

/* Returns the place of its kind, or KINDS if the frame is wrong. */
static size_t read_frame(struct session *session, struct cursor *stream)
{
	const uint8_t *start = stream->at;
	uint64_t code = number(stream, 1);
	struct cursor payload = take(stream, varint(stream));
	if (stream->failed)
		return KINDS;
	session->check = checksum(session->check, start, (size_t)(stream->at - start));
	if (number(stream, 2) != session->check || stream->failed)
		return KINDS;
	size_t kind = 0;
	while (kind < KINDS && kinds[kind].code != code)
		kind++;
	if (kind == KINDS || (kind > 0) != session->is_greeted ||
	    !kinds[kind].read(session, &payload) || payload.failed || payload.left > 0)
		return KINDS;
	return kind;
}

int main(int argc, char **argv)
{
	static uint8_t data[MAX_STREAM + 1];
	struct cursor stream = { data, fread(data, 1, sizeof data, stdin), false };
	struct session session = { .check = 0x7e11 };
	bool held[KINDS] = { false };

	if (stream.left > MAX_STREAM || number(&stream, 4) != 0x46591ae7)
		return 1;
	size_t rest = number(&stream, 3);
	if (rest != stream.left)
		return 1;
	do {
		size_t kind = read_frame(&session, &stream);
		if (kind == KINDS)
			return 1;
		held[kind] = true;
	} while (stream.left > 0);
	if (argc > 1 && strcmp(argv[1], "--kinds") == 0)
		for (size_t kind = 0; kind < KINDS; kind++)
			if (held[kind])
				puts(kinds[kind].name);
	return 0;
}

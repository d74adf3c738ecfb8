/* jpeg.c: a reader of JPEG's marker structure (ITU-T T.81, annex B). It decodes no picture.
 *
 *     SOI, notes and tables, a frame header, Huffman tables, one scan, EOI
 *
 * Markers and lengths are judged two bytes at a time, and a segment's body is skipped whole. */
#include <stdbool.h>

#include "subject.h"

enum marker {
	MARKER_SOF0 = 0xffc0,
	MARKER_SOF2 = 0xffc2,
	MARKER_DHT = 0xffc4,
	MARKER_SOI = 0xffd8,
	MARKER_EOI = 0xffd9,
	MARKER_SOS = 0xffda,
	MARKER_DQT = 0xffdb,
	MARKER_APP0 = 0xffe0,
	MARKER_APP1 = 0xffe1,
	MARKER_COM = 0xfffe,
	STUFFED_BYTE = 0xff00,
};

#define MAX_COMPONENTS 4
#define QUANTIZATION_TABLE_BYTES 65
#define MIN_HUFFMAN_TABLE_BYTES 17
#define MAX_HUFFMAN_TABLE_BYTES 179
/* The standard allows 65,535. With this limit a whole picture fits in a short input. */
#define MAX_NOTE_BYTES 32

struct reader {
	const uint8_t *data;
	size_t size;
	size_t at;
	FILE *messages;
	int status;
};

static bool run_out(struct reader *reader)
{
	reader->status = subject_reject(reader->messages, SUBJECT_INCOMPLETE, "truncated file\n");
	return false;
}

static bool refuse(struct reader *reader, const char *what)
{
	reader->status = subject_reject(reader->messages, SUBJECT_INCORRECT, "%s\n", what);
	return false;
}

static bool read_word(struct reader *reader, unsigned *word)
{
	if (reader->size - reader->at < 2)
		return run_out(reader);
	*word = (unsigned)reader->data[reader->at] << 8 | reader->data[reader->at + 1];
	reader->at += 2;
	return true;
}

static bool is_frame(unsigned marker)
{
	return marker >= MARKER_SOF0 && marker <= MARKER_SOF2;
}

static bool holds_components(unsigned length, unsigned fixed, unsigned each)
{
	return length > fixed && length <= fixed + each * MAX_COMPONENTS &&
	       (length - fixed) % each == 0;
}

/* A length counts its own two bytes. */
static bool length_fits(unsigned marker, unsigned length)
{
	if (is_frame(marker))
		return holds_components(length, 8, 3);
	if (marker == MARKER_SOS)
		return holds_components(length, 6, 2);
	if (marker == MARKER_DQT)
		return length == 2 + QUANTIZATION_TABLE_BYTES;
	if (marker == MARKER_DHT)
		return length >= 2 + MIN_HUFFMAN_TABLE_BYTES &&
		       length <= 2 + MAX_HUFFMAN_TABLE_BYTES;
	return length >= 2 && length <= MAX_NOTE_BYTES;
}

static bool skip_segment(struct reader *reader, unsigned marker)
{
	unsigned length = 0;
	if (!read_word(reader, &length))
		return false;
	if (!length_fits(marker, length))
		return refuse(reader, "bad segment length");
	if (reader->size - reader->at < length - 2)
		return run_out(reader);
	reader->at += length - 2;
	return true;
}

/* In coded data, a byte of 0xff is followed by a zero, or starts the final marker. */
static bool read_to_end_of_image(struct reader *reader)
{
	unsigned word = STUFFED_BYTE;
	while (word == STUFFED_BYTE) {
		while (reader->at < reader->size && reader->data[reader->at] != 0xff)
			reader->at++;
		if (!read_word(reader, &word))
			return false;
	}
	return word == MARKER_EOI || refuse(reader, "unexpected marker");
}

static bool is_table_or_note(unsigned marker)
{
	return marker == MARKER_DQT || marker == MARKER_COM || marker == MARKER_APP0 ||
	       marker == MARKER_APP1;
}

static bool is_huffman_table(unsigned marker)
{
	return marker == MARKER_DHT;
}

static bool is_scan(unsigned marker)
{
	return marker == MARKER_SOS;
}

/* Reads any number of optional segments, and then the one that is needed. */
static bool read_segments(struct reader *reader, bool (*is_optional)(unsigned marker),
                          bool (*is_needed)(unsigned marker))
{
	unsigned marker = 0;
	do {
		if (!read_word(reader, &marker))
			return false;
		if (!is_optional(marker) && !is_needed(marker))
			return refuse(reader, "unexpected marker");
		if (!skip_segment(reader, marker))
			return false;
	} while (!is_needed(marker));
	return true;
}

static bool read_image(struct reader *reader)
{
	unsigned marker = 0;
	if (!read_word(reader, &marker))
		return false;
	if (marker != MARKER_SOI)
		return refuse(reader, "no start of image");
	return read_segments(reader, is_table_or_note, is_frame) &&
	       read_segments(reader, is_huffman_table, is_scan) && read_to_end_of_image(reader);
}

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	struct reader reader = { .data = data, .size = size, .messages = messages };
	if (!read_image(&reader))
		return reader.status;
	if (reader.at < size)
		return subject_reject(messages, SUBJECT_INCORRECT, "data after the image\n");
	return SUBJECT_COMPLETE;
}

/* jpeg.c: a reader of JPEG's marker structure (ITU-T T.81, annex B). It decodes no picture.
 *
 *     SOI, segments, a frame header, then scans and further segments, EOI
 *
 * Markers and lengths are judged two bytes at a time, and a segment's body is skipped whole. */
#include <stdbool.h>

#include "subject.h"

enum marker {
	MARKER_SOF0 = 0xffc0,
	MARKER_SOF2 = 0xffc2,
	MARKER_DHT = 0xffc4,
	MARKER_RST0 = 0xffd0,
	MARKER_RST7 = 0xffd7,
	MARKER_SOI = 0xffd8,
	MARKER_EOI = 0xffd9,
	MARKER_SOS = 0xffda,
	MARKER_DQT = 0xffdb,
	MARKER_DRI = 0xffdd,
	MARKER_APP0 = 0xffe0,
	MARKER_APP15 = 0xffef,
	MARKER_COM = 0xfffe,
	STUFFED_BYTE = 0xff00,
};

#define MAX_COMPONENTS 4
/* The standard allows 65,535. With this limit a whole picture fits in a short input. */
#define MAX_SEGMENT_BYTES 255

struct reader {
	const uint8_t *data;
	size_t size;
	size_t at;
	FILE *messages;
	int status;
	bool has_frame;
	bool has_scan;
};

static bool run_out(struct reader *reader)
{
	reader->status = subject_reject(reader->messages, SUBJECT_INCOMPLETE, "truncated file\n");
	return false;
}

/* Refuses the two bytes that were just read. */
static bool refuse(struct reader *reader, const char *what)
{
	reader->status = subject_reject(reader->messages, SUBJECT_INCORRECT, "%s at offset %zu\n",
	                                what, reader->at - 2);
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
	if (marker == MARKER_DRI)
		return length == 4;
	return length >= 2 && length <= MAX_SEGMENT_BYTES;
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

/* Stops before the first marker that is not part of the coded data. */
static bool skip_coded_data(struct reader *reader)
{
	for (;;) {
		while (reader->at < reader->size && reader->data[reader->at] != 0xff)
			reader->at++;
		unsigned word = 0;
		if (!read_word(reader, &word))
			return false;
		if (word != STUFFED_BYTE && (word < MARKER_RST0 || word > MARKER_RST7)) {
			reader->at -= 2;
			return true;
		}
	}
}

static bool is_table_or_note(unsigned marker)
{
	return marker == MARKER_DHT || marker == MARKER_DQT || marker == MARKER_DRI ||
	       marker == MARKER_COM || (marker >= MARKER_APP0 && marker <= MARKER_APP15);
}

static bool read_segment(struct reader *reader, unsigned marker)
{
	if (is_frame(marker) && !reader->has_frame) {
		reader->has_frame = true;
		return skip_segment(reader, marker);
	}
	if (marker == MARKER_SOS && reader->has_frame) {
		reader->has_scan = true;
		return skip_segment(reader, marker) && skip_coded_data(reader);
	}
	if (is_table_or_note(marker))
		return skip_segment(reader, marker);
	return refuse(reader, "unexpected marker");
}

static bool read_image(struct reader *reader)
{
	unsigned marker = 0;
if (!read_word(reader, &marker))
		return false;
	if (marker != MARKER_SOI)
		return refuse(reader, "no start of image");
	while (read_word(reader, &marker)) {
		if (marker == MARKER_EOI && reader->has_scan)
			return true;
		if (!read_segment(reader, marker))
			return false;
	}
	return false;
}

int subject_parse(const uint8_t *data, size_t size, FILE *messages)
{
	struct reader reader = { .data = data, .size = size, .messages = messages };
	if (!read_image(&reader))
		return reader.status;
	if (reader.at < size)
		return subject_reject(messages, SUBJECT_INCORRECT,
		                      "data after the image at offset %zu\n", reader.at);
	return SUBJECT_COMPLETE;
}

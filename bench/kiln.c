/* kiln.c: a silent checker for an invented log of aligned blocks, on which to try the guided
 * search. A kiln log records the firings of a pottery, in at most 64 KiB. Numbers are
 * little-endian.
 *
 *     log   = "KILN" 0D 0A major:u8 minor:u8 block { block }
 *     block = type:u32 total:u32 sum:u32 body padding total:u32
 *
 * The major version is 2. "total" is the size of the whole block, a multiple of 4, and the padding
 * is up to 3 zeros. The sum covers the body and the padding that follow it.
 *
 *     0101  oven      limit:u16, from 600 to 1400, fuel:u8, one of "egw", and zones:u8, from 1 to 8
 *     0102  reading   oven:u16, counted from 0, and a u16 within its limit for each of its zones
 *     0203  note      size:u16 and that many printable bytes, at least 1
 *     0204  schedule  steps:u32, at least 1, and that many of target:u16 minutes:u16, neither 0
 *     0305  glaze     pairs of oxide:u8 percent:u8, neither 0, whose percents add up to 100
 *     0406  settings  one or more of code:u16 size:u16 value, each padded to 4, and then 4 zeros;
 *                     code 1 has 4 bytes, code 2 has 8 and code 3 has any number
 *     BEEF  owner     an identifier of 16 fixed bytes, and a serial:u32 other than 0
 *
 * It reads standard input and exits 0 or 1. --kinds prints the kinds of block in a valid input.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_LOG 65536
#define MAX_OVENS 16
#define FRAME_BYTES 16

struct body {
	const uint8_t *at, *end;
};

static struct {
	unsigned limit, zones;
} ovens[MAX_OVENS];
static unsigned oven_count;

static unsigned get16(const uint8_t *at)
{
	return at[0] | (unsigned)at[1] << 8;
}

static uint32_t get32(const uint8_t *at)
{
	return get16(at) | (uint32_t)get16(at + 2) << 16;
}

/* The next bytes of the body, or NULL if there are too few. */
static const uint8_t *take(struct body *body, size_t size)
{
	if (size > (size_t)(body->end - body->at))
		return NULL;
	body->at += size;
	return body->at - size;
}

static bool check_oven(struct body *body)
{
	const uint8_t *oven = take(body, 4);
	if (!oven || oven_count == MAX_OVENS || get16(oven) < 600 || get16(oven) > 1400)
		return false;
	if ((oven[2] != 'e' && oven[2] != 'g' && oven[2] != 'w') || oven[3] < 1 || oven[3] > 8)
		return false;
	ovens[oven_count].limit = get16(oven);
	ovens[oven_count++].zones = oven[3];
	return true;
}

static bool check_reading(struct body *body)
{
	const uint8_t *oven = take(body, 2);
	if (!oven || get16(oven) >= oven_count)
		return false;
	for (unsigned i = 0; i < ovens[get16(oven)].zones; i++) {
		const uint8_t *degrees = take(body, 2);
		if (!degrees || get16(degrees) > ovens[get16(oven)].limit)
			return false;
	}
	return true;
}

static bool check_note(struct body *body)
{
	const uint8_t *size = take(body, 2), *text = size ? take(body, get16(size)) : NULL;
	if (!text || get16(size) == 0)
		return false;
	for (unsigned i = 0; i < get16(size); i++)
		if (text[i] < ' ' || text[i] > '~')
			return false;
	return true;
}

static bool check_schedule(struct body *body)
{
	const uint8_t *steps = take(body, 4);
	if (!steps || get32(steps) == 0)
		return false;
	for (uint32_t i = 0; i < get32(steps); i++) {
		const uint8_t *step = take(body, 4);
		if (!step || get16(step) == 0 || get16(step + 2) == 0)
			return false;
	}
	return true;
}

static bool check_glaze(struct body *body)
{
	unsigned percent = 0;
	while (percent < 100) {
		const uint8_t *part = take(body, 2);
		if (!part || part[0] == 0 || part[1] == 0)
			return false;
		percent += part[1];
	}
	return percent == 100;
}

static bool check_settings(struct body *body)
{
	for (unsigned count = 0;; count++) {
		const uint8_t *head = take(body, 4);
		if (!head)
			return false;
		unsigned code = get16(head), size = get16(head + 2);
		if (code == 0)
			return size == 0 && count > 0;
		if (code > 3 || (code == 1 && size != 4) || (code == 2 && size != 8) ||
		    !take(body, (size + 3) & ~3u))
			return false;
	}
}

static bool check_owner(struct body *body)
{
	static const char identifier[] =
		"\x6b\x1d\xe2\x47\x90\x3c\x4f\xa8\xb5\x02\x77\xd9\x5e\xc1\x08\xf3";
	const uint8_t *owner = take(body, 20);
	return owner && memcmp(owner, identifier, 16) == 0 && get32(owner + 16) != 0;
}

static const struct {
	uint32_t type;
	const char *name;
	bool (*check)(struct body *body);
} kinds[] = {
	{ 0x0101, "oven", check_oven },   { 0x0102, "reading", check_reading },
	{ 0x0203, "note", check_note },   { 0x0204, "schedule", check_schedule },
	{ 0x0305, "glaze", check_glaze }, { 0x0406, "settings", check_settings },
	{ 0xBEEF, "owner", check_owner },
};
#define KINDS (sizeof kinds / sizeof *kinds)

static uint32_t sum_of(struct body body)
{
	uint32_t sum = 0x4b1d;
	while (body.at < body.end)
		sum = ((sum << 7 | sum >> 25) ^ *body.at++) * 2654435761u;
	return sum;
}

static bool is_padding(struct body body)
{
	if (body.end - body.at > 3)
		return false;
	while (body.at < body.end)
		if (*body.at++)
			return false;
	return true;
}

static bool check_block(struct body *log, bool seen[KINDS])
{
	const uint8_t *head = take(log, 12);
	if (!head)
		return false;
	uint32_t total = get32(head + 4);
	if (total < FRAME_BYTES || total % 4 || !take(log, total - 12))
		return false;
	struct body body = { head + 12, log->at - 4 };
	if (get32(body.end) != total || get32(head + 8) != sum_of(body))
		return false;
	for (size_t kind = 0; kind < KINDS; kind++)
		if (kinds[kind].type == get32(head))
			return seen[kind] = kinds[kind].check(&body) && is_padding(body);
	return false;
}

int main(int argc, char **argv)
{
	static uint8_t text[MAX_LOG + 1];
	size_t size = fread(text, 1, sizeof text, stdin);
	struct body log = { text, text + size };
	const uint8_t *header = take(&log, 8);
	if (size > MAX_LOG || !header || memcmp(header, "KILN\r\n", 6) != 0 || header[6] != 2)
		return 1;
	bool seen[KINDS] = { false };
	do {
		if (!check_block(&log, seen))
			return 1;
	} while (log.at < log.end);
	for (size_t kind = 0; argc > 1 && strcmp(argv[1], "--kinds") == 0 && kind < KINDS; kind++)
		if (seen[kind])
			puts(kinds[kind].name);
	return 0;
}

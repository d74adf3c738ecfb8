/* words.c: find the strings in ELF files, scripts and data. */
#include "lexicon/words.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/bits.h"
#include "lexicon/guesses.h"
#include "lexicon/scanner_tables.h"
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SECTION_BYTES ((size_t)4 << 20)
#define MAX_TOTAL_BYTES ((size_t)16 << 20)
#define SMALL_SECTION_BYTES 16384
#define DOUBT_UNTERMINATED 6
#define DOUBT_IN_TABLE 7 /* as 16-bit numbers often pass for UTF-16 */
#define DOUBT_IN_CODE 8
#define DOUBT_OF_CAPITALS_IN_CODE 2 /* prefixes and pushes on x86-64 spell many */
#define DOUBT_IN_LIBRARY 2
#define DOUBT_IN_BINARY_DATA 3

struct scan {
	struct guesses guesses;
	size_t bytes_left;
	int doubt; /* of the file being read */
};

static struct bytes take_allowance(struct scan *scan, struct bytes data)
{
	data.size = size_min(data.size, size_min(scan->bytes_left, MAX_SECTION_BYTES));
	scan->bytes_left -= data.size;
	return data;
}

/* Any one string of a large section is less likely to be a token. */
static int doubt_of_size(size_t size)
{
	return (int)bit_length(size / SMALL_SECTION_BYTES) / 2;
}

static void scan_strings(struct scan *scan, struct bytes data)
{
	int doubt = scan->doubt + doubt_of_size(data.size);
	data = take_allowance(scan, data);
	for (size_t start = 0, end = 0; start < data.size; start = ++end) {
		while (end < data.size && (is_graphic(data.data[end]) || data.data[end] == ' '))
			end++;
		if (end - start < 2)
			continue;
		/* Tables of numbers hold printable bytes by chance, seldom with a NUL on each side.
		 */
		bool ended = end == data.size || data.data[end] == 0 || is_space(data.data[end]);
		bool begun = start == 0 || data.data[start - 1] == 0 || end - start > 3;
		if (ended || end - start > 3)
			guesses_add_string(&scan->guesses, bytes_slice(data, start, end),
			                   doubt + (ended && begun ? 0 : DOUBT_UNTERMINATED));
	}
}

/* Of wchar_t or UTF-16: each character is a byte and then zeros. */
static void scan_wide_strings(struct scan *scan, struct bytes data, size_t width)
{
	static const uint8_t zeros[sizeof(uint32_t)] = { 0 };
	int doubt = scan->doubt + doubt_of_size(data.size) + (width == 2 ? DOUBT_IN_TABLE : 1);
	struct buffer string = { 0 };
	for (size_t at = 0; at + width <= data.size; at += width) {
		bool is_narrow = memcmp(data.data + at + 1, zeros, width - 1) == 0;
		if (is_narrow && (is_graphic(data.data[at]) || data.data[at] == ' ')) {
			buffer_append_byte(&string, data.data[at]);
			continue;
		}
		if (is_narrow && data.data[at] == 0 && string.size >= 2)
			guesses_add_string(&scan->guesses, buffer_view(&string), doubt);
		string.size = 0;
	}
	buffer_finish(&string);
}

static void scan_constants(struct scan *scan, struct bytes data)
{
	data.size = size_min(data.size, size_min(scan->bytes_left, MAX_SECTION_BYTES));
	scanner_tables_read(data, scan->doubt, &scan->guesses);
	scan_wide_strings(scan, data, sizeof(uint16_t));
	scan_wide_strings(scan, data, sizeof(uint32_t));
}

/* Compilers turn a comparison with a short string into one with a number. */
static void scan_numbers(struct scan *scan, struct bytes code, bool (*is_of_case)(uint8_t),
                         int doubt)
{
	for (size_t start = 0, end = 0; start < code.size; start = ++end) {
		while (end < code.size && is_of_case(code.data[end]))
			end++;
		/* The next opcode may pass for a letter too. */
		for (size_t size = 4; size <= size_min(end - start, 8); size += 4)
			guesses_add_string(&scan->guesses, bytes_slice(code, start, start + size),
			                   doubt);
	}
}

static void scan_code(struct scan *scan, struct bytes code)
{
	int doubt = scan->doubt + doubt_of_size(code.size) + DOUBT_IN_CODE;
	code = take_allowance(scan, code);
	scan_numbers(scan, code, is_lower, doubt);
	scan_numbers(scan, code, is_upper, doubt + DOUBT_OF_CAPITALS_IN_CODE);
}

static void scan_elf(struct scan *scan, Elf *elf, bool want_code)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		size_t names;
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    elf_getshdrstrndx(elf, &names) != 0)
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);
		const Elf_Data *data = elf_rawdata(section, NULL);
		if (!name || !data || !data->d_buf)
			continue;
		struct bytes contents = { data->d_buf, data->d_size };
		if (want_code && strcmp(name, ".text") == 0)
			scan_code(scan, contents);
		if (!want_code && strcmp(name, ".rodata") == 0)
			scan_constants(scan, contents);
		if (!want_code &&
		    (strncmp(name, ".rodata", 7) == 0 || strncmp(name, ".data", 5) == 0))
			scan_strings(scan, contents);
	}
}

/* A script's string literals are nearly as good as a program's. */
static void scan_literals(struct scan *scan, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		if (!is_quote(text.data[at]))
			continue;
		size_t end = at + 1;
		while (end < text.size && is_graphic(text.data[end]) && !is_quote(text.data[end]))
			end++;
		if (end < text.size && text.data[end] == text.data[at]) {
			guesses_add_string(&scan->guesses, bytes_slice(text, at + 1, end),
			                   scan->doubt + 1);
			at = end;
		}
	}
}

/* A script, or else data or a compiled module. */
static void scan_other(struct scan *scan, Elf *file)
{
	size_t size = 0;
	const uint8_t *data = (const uint8_t *)elf_rawfile(file, &size);
	if (!data)
		return;
	struct bytes contents = { data,
		                  size_min(size, size_min(scan->bytes_left, MAX_SECTION_BYTES)) };
	bool is_script = !memchr(data, 0, size_min(size, 4096));
	scan->doubt += is_script ? 0 : DOUBT_IN_BINARY_DATA;
	scan_strings(scan, contents);
	if (is_script)
		scan_literals(scan, contents);
}

static void scan_file(struct scan *scan, const char *path, bool want_code)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	struct stat status;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
		Elf *file = elf_begin(fd, ELF_C_READ_MMAP, NULL);
		if (elf_kind(file) == ELF_K_ELF)
			scan_elf(scan, file, want_code);
		else if (file && !want_code)
			scan_other(scan, file);
		elf_end(file);
	}
	close(fd);
}

/* Every program has these, and they hold nothing of its language. */
static bool is_c_runtime(const char *path)
{
	static const char *const parts[] = {
		"/libc.so",  "/libm.so",   "/ld-linux",    "/libgcc_s.", "/libstdc++.",
		"/libasan.", "/libubsan.", "/ld.so.cache", "/locale/",   "/locale.alias",
		"/gconv/",   "/zoneinfo/", "/etc/passwd",  "/etc/group", "/etc/nsswitch.conf"
	};
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(path, parts[i]))
			return true;
	return false;
}

void words_collect(const struct bytes_list *paths, struct words *words)
{
	struct scan scan = { .bytes_left = MAX_TOTAL_BYTES };
	elf_version(EV_CURRENT);
	/* Code comes last, so that it cannot use up the allowance of any file's strings. */
	for (int want_code = 0; want_code <= 1; want_code++) {
		for (size_t i = 0; i < paths->count; i++) {
			const char *path = (const char *)paths->items[i].data;
			scan.doubt = strstr(path, ".so") ? DOUBT_IN_LIBRARY : 0;
			if (!is_c_runtime(path))
				scan_file(&scan, path, want_code);
		}
	}
	guesses_finish(&scan.guesses, words);
}

#include <criterion/criterion.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/hash_map.h"
#include "base/rng.h"
#include "tests/support/sandbox.h"

Test(hash_map, agrees_with_an_array)
{
	uint64_t counts[500] = { 0 };
	struct hash_map map = { 0 };
	struct rng rng = { 1 };
	for (int i = 0; i < 2000; i++) {
		size_t key = rng_below(&rng, 500);
		cr_assert_eq(hash_map_add(&map, mix_bits(key)), counts[key] == 0);
		cr_assert_eq(++*hash_map_at(&map, mix_bits(key)), ++counts[key]);
	}
	for (size_t key = 0; key < 500; key++)
		cr_assert_eq(hash_map_find(&map, mix_bits(key)) != NULL, counts[key] > 0);
	hash_map_finish(&map);
}

Test(rng, gives_the_published_splitmix64_stream)
{
	struct rng rng = { 0 };
	cr_assert_eq(rng_next(&rng), 0xe220a8397b1dcdaf);
	cr_assert_eq(rng_next(&rng), 0x6e789e6aa1b965f4);
}

Test(escape, leaves_only_printable_ascii)
{
	struct buffer text = { 0 };
	escape_for_display(&text, (struct bytes){ (const uint8_t *)"a\\\n\0\x1b\xffzz", 8 }, 7);
	cr_assert_str_eq(buffer_string(&text), "a\\\\\\n\\x00\\x1b\\xffz...");
	buffer_finish(&text);
}

Test(escape, every_style_keeps_its_format_and_reads_every_byte_back)
{
	static const char *const formats[] = {
		[ESCAPE_C] = "\"a \\\"\\\\\\n\\x00\\xff\"",
		[ESCAPE_JSON] = "\"a \\\"\\\\\\n\\u0000\\u00ff\"",
		[ESCAPE_DICTIONARY] = "\"a \\\"\\\\\\x0a\\x00\\xff\"",
	};
	for (enum escape_style style = ESCAPE_C; style <= ESCAPE_DICTIONARY; style++) {
		struct buffer text = { 0 };
		escape_quoted(&text, (struct bytes){ (const uint8_t *)"a \"\\\n\0\xff", 7 }, style);
		cr_expect_str_eq(buffer_string(&text), formats[style]);
		for (unsigned value = 0; value <= UINT8_MAX; value++) {
			uint8_t byte = (uint8_t)value, read = (uint8_t)~value;
			text.size = 0;
			escape_append(&text, (struct bytes){ &byte, 1 }, style, "\"");
			if (text.size == 1)
				continue;
			cr_assert_eq(escape_read(buffer_view(&text), style, &read), text.size);
			cr_assert_eq(read, byte);
			text.size--;
			cr_assert_eq(escape_read(buffer_view(&text), style, &read), 0);
		}
		buffer_finish(&text);
	}
}

Test(file, reads_up_to_the_limit_and_refuses_more)
{
	struct buffer contents = { 0 };
	struct error err;
	const char *path = sandbox_write("four", bytes_of_string("abcd"));
	cr_assert(file_read(path, 4, &contents, &err));
	cr_assert_str_eq(buffer_string(&contents), "abcd");
	cr_assert_not(file_read(path, 3, &contents, &err));
	cr_assert_not(file_read("/dev/zero", 100, &contents, &err));
	cr_assert_str_eq(err.message, "/dev/zero is over the limit of 100 bytes");
	buffer_finish(&contents);
}

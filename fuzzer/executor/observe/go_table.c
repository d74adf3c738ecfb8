#include "executor/observe/go_table.h"

#include "base/alloc.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

struct header {
	uint32_t magic;
	uint8_t unused[3];
	uint8_t pointer_bytes;
	uint64_t function_count;
	uint64_t file_count;
	uint64_t text_start;
	uint64_t names_offset;
	uint64_t other_offsets[3];
	uint64_t entries_offset;
};

/* One more follows the last, for its end. A record starts with the same offset, then its name's. */
struct go_entry {
	uint32_t text_offset;
	uint32_t other_offset;
};

bool go_table_init(struct go_table *table, struct bytes section, uint64_t text_start)
{
	struct header header;
	if (section.size < sizeof header)
		return false;
	memcpy(&header, section.data, sizeof header);
	if ((header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) ||
	    header.pointer_bytes != sizeof(uint64_t) || header.names_offset > section.size ||
	    header.entries_offset > section.size ||
	    header.function_count >=
	            (section.size - header.entries_offset) / sizeof(struct go_entry))
		return false;
	*table = (struct go_table){
		.names = bytes_slice(section, header.names_offset, section.size),
		.entries = bytes_slice(section, header.entries_offset, section.size),
		.text_start = header.text_start ? header.text_start : text_start,
		.count = header.function_count,
	};
	return true;
}

struct go_function go_table_at(const struct go_table *table, size_t index)
{
	struct go_entry entries[2], record;
	memcpy(entries, table->entries.data + index * sizeof *entries, sizeof entries);
	struct go_function function = { table->text_start + entries[0].text_offset,
		                        entries[1].text_offset - entries[0].text_offset, NULL };
	if (entries[0].other_offset > table->entries.size - sizeof record)
		return function;
	memcpy(&record, table->entries.data + entries[0].other_offset, sizeof record);
	if (record.other_offset < table->names.size &&
	    memchr(table->names.data + record.other_offset, '\0',
	           table->names.size - record.other_offset))
		function.name = (const char *)table->names.data + record.other_offset;
	return function;
}

bool go_function_is_runtime(struct go_function function)
{
	static const char *const packages[] = { "runtime.", "runtime/", "internal/", "sync.",
		                                "syscall." };
	for (size_t i = 0; i < COUNT_OF(packages); i++)
		if (strncmp(function.name, packages[i], strlen(packages[i])) == 0)
			return true;
	/* The runtime's assembly routines belong to no package. */
	return !strchr(function.name, '.');
}

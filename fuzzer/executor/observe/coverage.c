#include "executor/observe/coverage.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "forkserver/plan.h"

/* Every program uses these, and they parse nothing of their own. */
static const char *const runtime_patterns[] = {
	"*/ld-linux*",  "*/libc.so*",       "*/libm.so*",      "*/libmvec.so*", "*/libdl.so*",
	"*/librt.so*",  "*/libpthread.so*", "*/libnss_*",      "*/gconv/*",     "*/libgcc_s.so*",
	"*/libstdc++*", "*/libc++*",        "*/libunwind.so*", "*/lib*san.so*", "*/libclang_rt.*",
};

struct entry {
	struct code_module module;
	bool is_observed;
	bool always_counts;
	struct block_counts counts;
};

struct coverage {
	pthread_mutex_t mutex;
	const struct bytes_list *names;
	struct entry entries[PLAN_MAX_MODULES];
	size_t count;
	size_t code_bytes;
	uint8_t *reached; /* enum reached_by flags for each block */
	uint32_t block_count;
	atomic_uint loss_count;
	atomic_bool has_ended;
	bool has_valid; /* until then, the start-up does not count as reached by a valid input */
};

struct coverage *coverage_create(const struct bytes_list *names)
{
	struct coverage *coverage = alloc_zeroed(1, sizeof *coverage);
	pthread_mutex_init(&coverage->mutex, NULL);
	coverage->names = names;
	coverage->reached = alloc_zeroed(PLAN_MAX_BLOCKS, 1);
	return coverage;
}

void coverage_destroy(struct coverage *coverage)
{
	if (!coverage)
		return;
	for (size_t i = 0; i < coverage->count; i++) {
		struct code_module *module = &coverage->entries[i].module;
		free(module->path);
		code_file_finish(&module->file);
		blocks_finish(&module->blocks);
	}
	pthread_mutex_destroy(&coverage->mutex);
	free(coverage->reached);
	free(coverage);
}

void coverage_lock(struct coverage *coverage)
{
	pthread_mutex_lock(&coverage->mutex);
}

void coverage_unlock(struct coverage *coverage)
{
	pthread_mutex_unlock(&coverage->mutex);
}

/* A name with a slash is looked for in the whole path. */
static bool has_name(const char *path, struct bytes name)
{
	const char *where = memchr(name.data, '/', name.size) ? path : basename(path);
	return bytes_contain(bytes_of_string(where), name);
}

static bool is_chosen(const struct coverage *coverage, const char *path)
{
	for (size_t i = 0; i < coverage->names->count; i++)
		if (has_name(path, coverage->names->items[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(runtime_patterns); i++)
		if (fnmatch(runtime_patterns[i], path, 0) == 0)
			return false;
	return coverage->names->count == 0;
}

static bool decode(struct coverage *coverage, struct code_module *module, struct error *err)
{
	if (!code_file_init(&module->file, module->path,
	                    COVERAGE_MAX_CODE_BYTES - coverage->code_bytes, err))
		return false;
	blocks_init(&module->blocks, &module->file);
	if (module->blocks.count == 0)
		return fail(err, "it has data among its code");
	if (module->blocks.count > PLAN_MAX_BLOCKS - coverage->block_count)
		return fail(err, "there is too much code");
	module->first_block = coverage->block_count;
	coverage->block_count += (uint32_t)module->blocks.count;
	coverage->code_bytes += module->file.code.size;
	return true;
}

static void add_entry(struct coverage *coverage, const char *path, struct shim_file_id id,
                      struct error *err)
{
	/* A library of nothing but data has a few bytes of the linker's code. */
	const size_t least_code_bytes = 1024;
	struct entry *entry = &coverage->entries[coverage->count++];
	struct code_module *module = &entry->module;
	*module = (struct code_module){ alloc_format("%s", path), id, .file.fd = -1 };
	if (!is_chosen(coverage, path))
		return;
	struct error cause;
	entry->is_observed = decode(coverage, module, &cause);
	entry->always_counts = coverage->count == 1 || coverage->names->count > 0;
	entry->counts.total = module->blocks.count;
	if (entry->is_observed)
		return;
	if (entry->always_counts || !module->file.code.data ||
	    module->file.code.size >= least_code_bytes)
		error_set(err, 0, "%s is not observed: %s", basename(path), cause.message);
	code_file_finish(&module->file);
	blocks_finish(&module->blocks);
}

const struct code_module *coverage_module(struct coverage *coverage, const char *path,
                                          struct shim_file_id id, struct error *err)
{
	err->message[0] = '\0';
	coverage_lock(coverage);
	size_t i = 0;
	while (i < coverage->count && memcmp(&coverage->entries[i].module.id, &id, sizeof id) != 0)
		i++;
	if (i == coverage->count && i < PLAN_MAX_MODULES)
		add_entry(coverage, path, id, err);
	bool is_observed = i < coverage->count && coverage->entries[i].is_observed;
	coverage_unlock(coverage);
	return is_observed ? &coverage->entries[i].module : NULL;
}

static struct entry *entry_of(struct coverage *coverage, const struct code_module *module)
{
	struct entry *entry = coverage->entries;
	while (&entry->module != module)
		entry++;
	return entry;
}

bool coverage_drop(struct coverage *coverage, const struct code_module *module)
{
	coverage_lock(coverage);
	struct entry *entry = entry_of(coverage, module);
	bool was_observed = entry->is_observed;
	entry->is_observed = false;
	coverage->loss_count += was_observed;
	coverage_unlock(coverage);
	return was_observed;
}

bool coverage_observes(struct coverage *coverage, const struct code_module *module)
{
	coverage_lock(coverage);
	bool is_observed = entry_of(coverage, module)->is_observed;
	coverage_unlock(coverage);
	return is_observed;
}

unsigned coverage_loss_count(struct coverage *coverage)
{
	return coverage->loss_count;
}

bool coverage_end(struct coverage *coverage)
{
	return !atomic_exchange(&coverage->has_ended, true);
}

bool coverage_has_ended(struct coverage *coverage)
{
	return coverage->has_ended;
}

const char *coverage_unmatched_name(struct coverage *coverage)
{
	const char *unmatched = NULL;
	coverage_lock(coverage);
	for (size_t i = 0; !unmatched && i < coverage->names->count; i++) {
		struct bytes name = coverage->names->items[i];
		size_t at = 0;
		while (at < coverage->count && !has_name(coverage->entries[at].module.path, name))
			at++;
		unmatched = at == coverage->count ? (const char *)name.data : NULL;
	}
	coverage_unlock(coverage);
	return unmatched;
}

/* A step of -1 takes a block with these flags out of the counts. */
static void count_block(struct block_counts *counts, unsigned flags, int step)
{
	uint64_t valid = flags & (REACHED_BY_VALID | REACHED_AT_START) ? (uint64_t)step : 0;
	uint64_t any = flags & (REACHED_BY_ANY | REACHED_AT_START) ? (uint64_t)step : 0;
	counts->valid += valid;
	counts->any += any;
	counts->valid_beyond_empty += flags & REACHED_BY_EMPTY ? 0 : valid;
	counts->any_beyond_empty += flags & REACHED_BY_EMPTY ? 0 : any;
}

size_t coverage_mark(struct coverage *coverage, const uint32_t *blocks, size_t count,
                     unsigned flags)
{
	size_t changed = 0;
	coverage_lock(coverage);
	coverage->has_valid |= count > 0 && (flags & REACHED_BY_VALID);
	for (size_t i = 0; i < count; i++) {
		uint8_t *reached = &coverage->reached[blocks[i]];
		if ((*reached & flags) == flags ||
		    ((flags & REACHED_AT_START) && (*reached & REACHED_BY_EMPTY)))
			continue;
		struct entry *entry = coverage->entries;
		while (blocks[i] - entry->module.first_block >= entry->module.blocks.count)
			entry++;
		count_block(&entry->counts, *reached, -1);
		*reached |= (uint8_t)flags;
		count_block(&entry->counts, *reached, 1);
		changed++;
	}
	coverage_unlock(coverage);
	return changed;
}

void coverage_mark_start_up(struct coverage *coverage, const uint32_t *blocks, size_t count)
{
	coverage_mark(coverage, blocks, count, REACHED_AT_START | REACHED_BY_EMPTY);
}

static struct block_counts shown(const struct coverage *coverage, struct block_counts counts)
{
	counts.valid = coverage->has_valid ? counts.valid : 0;
	return counts;
}

static bool counts(const struct entry *entry)
{
	return entry->is_observed && (entry->always_counts || entry->counts.any_beyond_empty > 0);
}

static void add_counts(struct block_counts *sum, struct block_counts more)
{
	sum->valid += more.valid;
	sum->any += more.any;
	sum->total += more.total;
	sum->valid_beyond_empty += more.valid_beyond_empty;
	sum->any_beyond_empty += more.any_beyond_empty;
}

struct block_counts coverage_totals(struct coverage *coverage)
{
	struct block_counts sum = { 0 };
	coverage_lock(coverage);
	for (size_t i = 0; i < coverage->count; i++)
		if (counts(&coverage->entries[i]))
			add_counts(&sum, shown(coverage, coverage->entries[i].counts));
	coverage_unlock(coverage);
	return sum;
}

static struct module_coverage summarise_module(const struct coverage *coverage,
                                               const struct entry *entry)
{
	const struct code_module *module = &entry->module;
	const struct code_file *file = &module->file;
	struct module_coverage summary = {
		.path = module->path,
		.counts = shown(coverage, entry->counts),
		.functions = alloc_zeroed(file->function_count, sizeof *summary.functions),
	};
	for (size_t i = 0, block = 0; i < file->function_count; i++) {
		const struct code_function *function = &file->functions[i];
		struct block_counts tally = { 0 };
		for (; block < module->blocks.count &&
		       module->blocks.offsets[block] < function->offset + function->size;
		     block++, tally.total++)
			count_block(&tally, coverage->reached[module->first_block + block], 1);
		if (tally.total)
			summary.functions[summary.function_count++] =
				(struct function_coverage){ module->path, function->name,
				                            file->address + function->offset,
				                            shown(coverage, tally) };
	}
	return summary;
}

void coverage_summarise(struct coverage *coverage, struct coverage_summary *summary)
{
	coverage_lock(coverage);
	*summary = (struct coverage_summary){
		.modules = alloc_zeroed(coverage->count + 1, sizeof *summary->modules),
	};
	for (size_t i = 0; i < coverage->count; i++) {
		const struct entry *entry = &coverage->entries[i];
		if (!counts(entry))
			continue;
		add_counts(&summary->counts, shown(coverage, entry->counts));
		summary->modules[summary->module_count++] = summarise_module(coverage, entry);
	}
	coverage_unlock(coverage);
}

void coverage_summary_finish(struct coverage_summary *summary)
{
	for (size_t i = 0; i < summary->module_count; i++)
		free(summary->modules[i].functions);
	free(summary->modules);
	*summary = (struct coverage_summary){ 0 };
}

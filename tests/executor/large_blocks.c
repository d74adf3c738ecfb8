/* An executor asks for tens of megabytes of zeros, and uses a few pages. glibc writes them all
 * under MALLOC_PERTURB_, which Meson sets, and once it has freed one such block. That took a third
 * of these tests' time and checked nothing: the block is zeros either way, and is unmapped when
 * freed. */
#include <malloc.h>
#include <stdlib.h>

enum {
	LARGE_BYTES = 1 << 20
};

/* The linker's --wrap gives these names. */
void *__real_calloc(size_t count, size_t item_size);
void *__wrap_calloc(size_t count, size_t item_size);

static int perturbing_byte;

__attribute__((constructor)) static void map_large_blocks(void)
{
	const char *setting = getenv("MALLOC_PERTURB_");
	perturbing_byte = setting ? (int)strtol(setting, NULL, 10) : 0;
	mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
}

void *__wrap_calloc(size_t count, size_t item_size)
{
	if (count * item_size < LARGE_BYTES)
		return __real_calloc(count, item_size);
	mallopt(M_PERTURB, 0);
	void *block = __real_calloc(count, item_size);
	mallopt(M_PERTURB, perturbing_byte);
	return block;
}

#include "forkserver/snapshot/image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"

/* The kernel puts an image that may go anywhere above all other mappings, so an access past its end
 * faults. Here those places are taken. */
#define GAP_BYTES (UINT64_C(1) << 20)

static bool read_whole(long fd, void *to, size_t size, uint64_t offset)
{
	return sys(SYS_pread64, fd, to, size, offset) == (long)size;
}

static bool read_headers(struct image *image)
{
	const Elf64_Ehdr *header = &image->header;
	if (!read_whole(image->fd, &image->header, sizeof *header, 0) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64 ||
	    header->e_phnum > IMAGE_MAX_SEGMENTS ||
	    !read_whole(image->fd, image->segments, header->e_phnum * sizeof *image->segments,
	                header->e_phoff))
		return false;
	for (const Elf64_Phdr *at = image->segments; at < image->segments + header->e_phnum; at++)
		if (at->p_type == PT_INTERP)
			return at->p_filesz < sizeof image->interpreter &&
			       read_whole(image->fd, image->interpreter, at->p_filesz,
			                  at->p_offset);
	return true;
}

bool image_open(struct image *image, const char *path)
{
	*image = (struct image){ .fd = sys(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (image->fd >= 0 && read_headers(image))
		return true;
	sys(SYS_close, image->fd);
	return false;
}

bool image_needs_loader(const char *path)
{
	static struct image image;
	if (sys(SYS_access, path, X_OK) != 0 || !image_open(&image, path))
		return false;
	sys(SYS_close, image.fd);
	for (const char *at = image.interpreter; *at; at++)
		if (text_after(at, SHIM_MUSL_LOADER))
			return true;
	return !image.interpreter[0];
}

static bool map_segment(const struct image *image, const Elf64_Phdr *segment)
{
	int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
	                 (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	                 (segment->p_flags & PF_X ? PROT_EXEC : 0);
	uintptr_t address = image->bias + segment->p_vaddr;
	uintptr_t start = page_floor(address), end = page_ceiling(address + segment->p_memsz);
	uintptr_t data_end = address + segment->p_filesz;
	uintptr_t file_end = segment->p_filesz ? page_ceiling(data_end) : start;
	if (file_end > start &&
	    sys_failed(sys(SYS_mmap, start, file_end - start, protection, MAP_PRIVATE | MAP_FIXED,
	                   image->fd, page_floor(segment->p_offset))))
		return false;
	if (file_end > data_end && segment->p_memsz > segment->p_filesz &&
	    (protection & PROT_WRITE))
		memset((void *)data_end, 0, file_end - data_end);
	return end <= file_end || !sys_failed(sys(SYS_mmap, file_end, end - file_end, protection,
	                                          MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1, 0));
}

bool image_map(struct image *image, uintptr_t hint)
{
	const Elf64_Phdr *end = image->segments + image->header.e_phnum;
	uintptr_t low = UINTPTR_MAX, high = 0;
	for (const Elf64_Phdr *at = image->segments; at < end; at++) {
		if (at->p_type != PT_LOAD)
			continue;
		low = page_floor(at->p_vaddr) < low ? page_floor(at->p_vaddr) : low;
		high = at->p_vaddr + at->p_memsz > high ? at->p_vaddr + at->p_memsz : high;
	}
	bool is_fixed = image->header.e_type == ET_EXEC;
	size_t size = high - low + (is_fixed || hint ? 0 : GAP_BYTES);
	long place = sys(SYS_mmap, is_fixed ? low : hint, size, PROT_NONE,
	                 MAP_PRIVATE | MAP_ANONYMOUS | (is_fixed ? MAP_FIXED_NOREPLACE : 0), -1, 0);
	if (sys_failed(place))
		return false;
	image->bias = (uintptr_t)place - low;
	for (const Elf64_Phdr *at = image->segments; at < end; at++) {
		if (at->p_type != PT_LOAD)
			continue;
		if (!map_segment(image, at))
			return false;
		if (image->header.e_phoff - at->p_offset < at->p_filesz)
			image->segments_address =
				image->bias + at->p_vaddr + image->header.e_phoff - at->p_offset;
	}
	return true;
}

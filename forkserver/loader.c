/* loader.c: the shim as a program of its own, for targets that nothing can be preloaded into.
 *
 * It is started with the target's arguments, maps the target and its interpreter as the kernel
 * would, and jumps in. No C library is linked, so the target's is the only one. */
#include <link.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "forkserver/host.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/image.h"
#include "forkserver/start.h"

/* Where the kernel puts a movable program that has an interpreter. */
#define PROGRAM_ADDRESS UINT64_C(0x555555554000)

extern const Elf64_Rela __rela_iplt_start[] __attribute__((visibility("hidden")));
extern const Elf64_Rela __rela_iplt_end[] __attribute__((visibility("hidden")));

static Elf64_auxv_t *vector;
static struct image program, interpreter;

/* The rest of the shim expects these two of libc. */

unsigned long getauxval(unsigned long type)
{
	const Elf64_auxv_t *entry = vector;
	while (entry->a_type != AT_NULL && entry->a_type != type)
		entry++;
	return entry->a_un.a_val;
}

int *__errno_location(void)
{
	static int unused;
	return &unused;
}

static void resolve_indirect_functions(void)
{
	for (const Elf64_Rela *entry = __rela_iplt_start; entry < __rela_iplt_end; entry++)
		*(uintptr_t *)entry->r_offset = ((uintptr_t(*)(void))entry->r_addend)();
}

/* A program finds the auxiliary vector just after its environment, which has shrunk. */
static void close_up_vector(char **environment)
{
	while (*environment)
		environment++;
	vector = (Elf64_auxv_t *)(environment + 1);
	const Elf64_auxv_t *old = (const Elf64_auxv_t *)(environment + 1 + SHIM_ENV_COUNT);
	size_t count = 1;
	while (old[count - 1].a_type != AT_NULL)
		count++;
	memmove(vector, old, count * sizeof *old);
}

static void describe_program(const char *given_path)
{
	for (Elf64_auxv_t *entry = vector; entry->a_type != AT_NULL; entry++) {
		uint64_t *value = &entry->a_un.a_val;
		if (entry->a_type == AT_PHDR)
			*value = program.segments_address;
		else if (entry->a_type == AT_PHNUM)
			*value = program.header.e_phnum;
		else if (entry->a_type == AT_ENTRY)
			*value = program.bias + program.header.e_entry;
		else if (entry->a_type == AT_BASE)
			*value = interpreter.bias;
		else if (entry->a_type == AT_EXECFN)
			*value = (uintptr_t)given_path;
	}
	const char *name = given_path + strlen(given_path);
	while (name > given_path && name[-1] != '/')
		name--;
	sys(SYS_prctl, PR_SET_NAME, name);
}

/* An interpreter leaves its list's address in the program. A static program is its own list. */
static struct r_debug *const *find_objects(void)
{
	static struct link_map only;
	static struct r_debug list = { .r_map = &only, .r_state = RT_CONSISTENT };
	static struct r_debug *const own = &list;
	only = (struct link_map){ .l_addr = program.bias };
	for (size_t i = 0; program.interpreter[0] && i < program.header.e_phnum; i++) {
		const Elf64_Dyn *entry = (Elf64_Dyn *)(program.bias + program.segments[i].p_vaddr);
		for (; program.segments[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag == DT_DEBUG)
				return (struct r_debug *const *)&entry->d_un.d_ptr;
	}
	return &own;
}

static bool load(const char *path)
{
	static char real_path[SHIM_MAX_PATH_BYTES];
	if (!image_open(&program, path) ||
	    !image_map(&program, program.interpreter[0] ? PROGRAM_ADDRESS : 0) ||
	    sys(SYS_readlink, shim_link_of(program.fd).path, real_path, sizeof real_path - 1) <= 0)
		return false;
	sys(SYS_close, program.fd);
	host.program = real_path;
	host.objects = find_objects();
	if (!program.interpreter[0])
		return true;
	bool loaded = image_open(&interpreter, program.interpreter) && image_map(&interpreter, 0);
	sys(SYS_close, interpreter.fd);
	return loaded;
}

/* Takes the stack as the kernel made it, and returns the address to go on at. */
__attribute__((used)) static uintptr_t prepare(long *stack)
{
	static char path[SHIM_MAX_PATH_BYTES];
	char **argv = (char **)(stack + 1), **environment = argv + *stack + 1;
	if (!shim_leave_environment(environment))
		sys_exit(127);
	resolve_indirect_functions();
	close_up_vector(environment);
	shim_attach();
	memcpy(path, shim_shared->setup.program, sizeof path - 1);
	if (!load(path))
		shim_refuse(SHIM_REFUSAL_UNLOADABLE);
	describe_program(path);
	shim_start((int)*stack, argv);
	const struct image *first = program.interpreter[0] ? &interpreter : &program;
	return first->bias + first->header.e_entry;
}

__asm__(".text\n"
        ".globl _start\n"
        "_start:	mov %rsp, %rdi\n"
        "	call prepare\n"
        "	xor %edx, %edx\n" /* no function to run at exit */
        "	jmp *%rax\n");

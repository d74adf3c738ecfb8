#include "forkserver/observe/modules.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include "forkserver/host.h"
#include "forkserver/inspect.h"
#include "forkserver/shim.h"
#include "forkserver/snapshot/gate.h"

#define PROT_ALL (PROT_READ | PROT_WRITE | PROT_EXEC)

enum {
	MAX_REPLACEMENTS = 160
};

/* The shim has none when it is a program. */
#pragma weak _DYNAMIC

const struct plan *plan;
struct module modules[PLAN_MAX_MODULES];

static long key; /* negative if there is none; 0 until one has been asked for */
static size_t open_count;
static bool run_has_scanned;
static bool was_unloaded[PLAN_MAX_MODULES]; /* by this run */

static struct {
	const uint8_t *start;
	const uint8_t *end;
} replaced[MAX_REPLACEMENTS];
static size_t replaced_count;

static uintptr_t address_of(const struct module *module, uint64_t address_in_file)
{
	return (uintptr_t)module->code + (address_in_file - module->planned->code_start);
}

static bool protect(uintptr_t start, uintptr_t end, int protection)
{
	start = page_floor(start);
	return start >= end || sys(SYS_mprotect, start, end - start, protection) == 0;
}

static void module_report(const struct module *module, enum shim_trouble trouble)
{
	shim_shared->observer.trouble = trouble;
	shim_shared->observer.troubled_module = module->index;
}

static void unlock_key(bool unlocked)
{
	uint32_t rights, locked = (uint32_t)PKEY_DISABLE_ACCESS << 2 * key;
	__asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
	rights = unlocked ? rights & ~locked : rights | locked;
	__asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

/* Not where data shares a page with the code. */
static bool give_key(const struct module *module)
{
	const struct plan_module *planned = module->planned;
	if (key == 0)
		key = sys(SYS_pkey_alloc, 0, PKEY_DISABLE_ACCESS);
	return key > 0 && planned->pure_start <= planned->code_start &&
	       planned->pure_end >= planned->code_end &&
	       sys(SYS_pkey_mprotect, address_of(module, planned->pure_start),
	           planned->pure_end - planned->pure_start, PROT_ALL, key) == 0;
}

bool module_open(struct module *module)
{
	if (!module->code || module->is_open)
		return module->is_open;
	if (module->is_keyed)
		unlock_key(true);
	module->is_open = module->is_keyed ||
	                  protect((uintptr_t)module->code,
	                          address_of(module, module->planned->code_end), PROT_ALL);
	open_count += module->is_open;
	if (!module->is_open)
		module_report(module, SHIM_TROUBLE_FORBIDDEN);
	return module->is_open;
}

void modules_close(void)
{
	for (struct module *module = modules; open_count > 0; module++) {
		if (!module->is_open)
			continue;
		const struct plan_module *planned = module->planned;
		if (module->is_keyed) {
			unlock_key(false);
		} else {
			protect((uintptr_t)module->code, address_of(module, planned->code_end),
			        PROT_READ | PROT_EXEC);
			protect(address_of(module, planned->pure_start),
			        address_of(module, planned->pure_end), PROT_EXEC);
		}
		module->is_open = false;
		open_count--;
	}
}

struct module *module_within(uintptr_t start, size_t size)
{
	for (size_t i = 0; plan && i < plan->module_count; i++)
		if (modules[i].code && start + size > (uintptr_t)modules[i].code &&
		    start < address_of(&modules[i], modules[i].planned->code_end))
			return &modules[i];
	return NULL;
}

struct module *module_at(uintptr_t address)
{
	return module_within(address, 1);
}

bool code_write(uint8_t *at, const void *bytes, size_t size)
{
	uintptr_t start = (uintptr_t)at;
	const struct module *module = module_at(start);
	bool is_open = module && module->is_open;
	if (module && module->is_keyed) {
		unlock_key(true);
		memcpy(at, bytes, size);
		unlock_key(open_count > 0);
		return true;
	}
	bool is_pure = module && start >= address_of(module, module->planned->pure_start) &&
	               start + size <= address_of(module, module->planned->pure_end);
	if (!is_open && !protect(start, start + size, PROT_ALL))
		return false;
	memcpy(at, bytes, size);
	return is_open || protect(start, start + size, is_pure ? PROT_EXEC : PROT_READ | PROT_EXEC);
}

void code_replace(uint8_t *at, const void *bytes, size_t size)
{
	if (replaced_count == MAX_REPLACEMENTS || !code_write(at, bytes, size))
		return;
	replaced[replaced_count].start = at;
	replaced[replaced_count++].end = at + size;
}

bool code_is_replaced(const uint8_t *at, size_t size)
{
	for (size_t i = 0; i < replaced_count; i++)
		if (at < replaced[i].end && at + size > replaced[i].start)
			return true;
	return false;
}

static void list_as_new(const char *path, const struct statx *info)
{
	struct shim_observer *observer = &shim_shared->observer;
	size_t count = observer->new_module_count;
	if (count >= SHIM_MAX_NEW_MODULES)
		return;
	for (size_t i = 0; i < count; i++)
		if (inspect_describes(info, observer->new_modules[i].file))
			return;
	struct shim_new_module *entry = &observer->new_modules[count];
	long size = (long)strlen(path);
	if (size == 0)
		size = sys(SYS_readlink, HOST_OWN_LINK, entry->path, sizeof entry->path - 1);
	else if (size < (long)sizeof entry->path)
		memcpy(entry->path, path, (size_t)size);
	if (size <= 0 || size >= (long)sizeof entry->path)
		return;
	entry->path[size] = '\0';
	entry->file = inspect_file_id(info);
	observer->new_module_count++;
}

/* The plan's module for a loaded object, or NULL. */
static struct module *identify(const struct link_map *object)
{
	struct statx info;
	/* The program comes first, and glibc gives it no name. */
	const char *name = !object->l_prev && host.program ? host.program : object->l_name;
	const char *path = name[0] || object->l_prev ? name : HOST_OWN_LINK;
	if ((object->l_ld && object->l_ld == _DYNAMIC) ||
	    sys(SYS_statx, AT_FDCWD, path, 0, STATX_INO, &info))
		return NULL;
	for (uint16_t i = 0; i < plan->module_count; i++) {
		if (inspect_describes(&info, plan->modules[i].file)) {
			modules[i].planned = &plan->modules[i];
			modules[i].index = i;
			return &modules[i];
		}
	}
	list_as_new(name, &info);
	return NULL;
}

static void adopt(struct module *module, uint8_t *code, bool in_run,
                  enum shim_trouble (*prepare)(struct module *module))
{
	const struct region *region = in_run ? NULL : inspect_region_at((uintptr_t)code);
	if (region && (region->protection & PROT_WRITE)) {
		module_report(module, SHIM_TROUBLE_CODE_CHANGED);
		return;
	}
	module->code = code;
	module->is_keyed = false;
	enum shim_trouble trouble = module_open(module) ? prepare(module) : SHIM_TROUBLE_FORBIDDEN;
	modules_close();
	if (trouble) {
		module_report(module, trouble);
		protect((uintptr_t)code, address_of(module, module->planned->code_end),
		        PROT_READ | PROT_EXEC);
		module->code = NULL;
	} else {
		module->is_keyed = give_key(module);
	}
	if (!in_run)
		module->code_at_start = module->code;
}

void modules_scan(bool in_run, enum shim_trouble (*prepare)(struct module *module))
{
	if (!modules_loaded() || (*host.objects)->r_state != RT_CONSISTENT)
		return;
	run_has_scanned |= in_run;
	bool is_listed[PLAN_MAX_MODULES] = { false };
	for (const struct link_map *object = modules_loaded(); object; object = object->l_next) {
		struct module *module = identify(object);
		if (!module || module->planned->block_count == 0)
			continue;
		is_listed[module->index] = true;
		if (!module->code)
			adopt(module, (uint8_t *)(object->l_addr + module->planned->code_start),
			      in_run, prepare);
	}
	for (size_t i = 0; i < plan->module_count; i++)
		if (in_run && !is_listed[i]) {
			modules[i].code = NULL;
			was_unloaded[i] = true;
		}
}

void modules_forget_those_of_run(void)
{
	for (size_t i = 0; run_has_scanned && i < plan->module_count; i++) {
		struct module *module = &modules[i];
		module->code = module->code_at_start;
		/* The restore has brought back its pages, but not their key. */
		if (was_unloaded[i] && module->code)
			module->is_keyed = give_key(module);
		was_unloaded[i] = false;
	}
	run_has_scanned = false;
}

const struct link_map *modules_loaded(void)
{
	return *host.objects ? (*host.objects)->r_map : NULL;
}

uintptr_t modules_loader_hook(void)
{
	return *host.objects ? (*host.objects)->r_brk : 0;
}

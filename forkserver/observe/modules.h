/* modules.h: where the plan's modules lie in this process, and how their code is changed.
 *
 * Code is writable only while the shim changes it. Otherwise it is execute-only, which a processor
 * with protection keys enforces: a target that would read a breakpoint faults instead. Such a key
 * also lets the shim in with no system call. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "forkserver/plan.h"

struct link_map;

struct module {
	const struct plan_module *planned;
	uint8_t *code;          /* where code_start is; NULL unless it is loaded and observed */
	uint8_t *code_at_start; /* of a run, which may load and unload modules */
	uint16_t index;
	bool is_open;
	bool is_keyed; /* its pages are writable, and only the key guards them */
};

extern const struct plan *plan; /* NULL if nothing is watched */
extern struct module modules[PLAN_MAX_MODULES];

/* Goes through the loader's list. Calls prepare, with the code open, for each observed module that
 * is new to this process, and tells the controller of those that the plan lacks. If prepare gives
 * trouble, the module is left alone. */
void modules_scan(bool in_run, enum shim_trouble (*prepare)(struct module *module));

void modules_forget_those_of_run(void);

/* The start of the loader's list, or NULL. */
const struct link_map *modules_loaded(void);

/* The loader calls the empty function here whenever its list changes. 0 if there is none. */
uintptr_t modules_loader_hook(void);

/* The observed module whose code holds address, or NULL. */
struct module *module_at(uintptr_t address);

/* Likewise, for any part of a range. */
struct module *module_within(uintptr_t start, size_t size);

/* Makes all its code writable until modules_close. False if it is not loaded, or cannot be. */
bool module_open(struct module *module);
void modules_close(void);

/* Changes a few bytes of any code. False if the host forbids it. */
bool code_write(uint8_t *at, const void *bytes, size_t size);

/* Changes them for good: breakpoints and patches are to keep off them. */
void code_replace(uint8_t *at, const void *bytes, size_t size);
bool code_is_replaced(const uint8_t *at, size_t size);

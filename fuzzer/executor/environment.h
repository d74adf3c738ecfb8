/* environment.h: the variables that one start of the target gets. */
#pragma once
#include "executor/options.h"

/* Appends the entries of plain that the setting does not omit, and those that it calls for. */
void environment_build(const struct bytes_list *plain, const struct run_setting *setting,
                       const char *guard_path, struct bytes_list *entries);

/* Appends the entries that load the shim too. */
void environment_add_shim(struct bytes_list *entries);

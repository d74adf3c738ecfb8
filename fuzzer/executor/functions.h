/* functions.h: what a module's machine code tells of a function, with or without symbols.
 * Addresses are those of the running process. */
#pragma once
#include <elfutils/libdwfl.h>
#include <stdbool.h>

/* The start of the function that holds address; address itself if that is not known. */
Dwarf_Addr function_start(Dwfl_Module *module, Dwarf_Addr address);

/* The function that the direct call before return_address enters, or 0. */
Dwarf_Addr function_called_before(Dwfl_Module *module, Dwarf_Addr return_address);

/* Whether a short chain of direct calls leads from the function back to it. */
bool function_recurs(Dwfl_Module *module, Dwarf_Addr start);

/* Whether the function can only end in a call that does not come back, as `die` does. */
bool function_never_returns(Dwfl_Module *module, Dwarf_Addr start);

/* start.h: take the role that the controller has asked for. */
#pragma once

/* Call it after shim_attach. It returns where the target is to go on. */
void shim_start(int argc, char **argv);

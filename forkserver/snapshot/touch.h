/* touch.h: tell what a system call would learn about the input. */
#pragma once
#include "forkserver/snapshot/gate.h"

enum touch {
	TOUCH_NONE,
	TOUCH_LOOK, /* it opens the input, or may see its size */
	TOUCH_READ, /* it takes bytes from the input, or changes the file */
};

enum touch touch_of(const struct call *call);

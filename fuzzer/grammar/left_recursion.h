/* The former name of this header. */
#include "grammar/cfg/left_recursion.h"

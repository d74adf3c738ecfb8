/* The former name of this header. */
#include "grammar/cfg/tidy.h"

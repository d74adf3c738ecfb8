/* The former name of this header. */
#include "grammar/cfg/byte_set.h"

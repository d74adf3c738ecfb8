/* The former name of this header. */
#include "adapters/judge/numbers.h"

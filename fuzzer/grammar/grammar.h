/* The former name of this header. */
#include "grammar/cfg/grammar.h"

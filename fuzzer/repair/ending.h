/* ending.h: find what a text that was cut short needs at its end. */
#pragma once
#include "repair/prober.h"

/* Makes the draft valid by appending to its first `size` bytes, or failing that to ever fewer, but
 * never to fewer than `least_size`. False, with the draft as it was, if it cannot. The work is in
 * proportion to `effort`, from 1. */
bool ending_supply(struct prober *prober, struct draft *draft, size_t size, size_t least_size,
                   size_t effort);

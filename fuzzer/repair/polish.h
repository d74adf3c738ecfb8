/* polish.h: take back the parts of a repair that it does not need. */
#pragma once
#include "repair/prober.h"

/* The draft is valid, and stays so. */
void polish(struct prober *prober, struct draft *draft);

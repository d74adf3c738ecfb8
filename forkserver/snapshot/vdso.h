/* vdso.h: change the functions that the kernel maps into every process. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL if there is no such function. One that is found has room for 16 bytes. */
uint8_t *vdso_find(const char *name);

/* False if function is NULL, or if the kernel has sealed the vDSO. */
bool vdso_rewrite(uint8_t *function, const uint8_t *code, size_t size);

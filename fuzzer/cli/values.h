/* values.h: read the values of options. Each function stores into a field of the type that it
 * names, or fails with what was expected. */
#pragma once
#include "base/error.h"

typedef bool value_parser(const char *text, void *field, struct error *err);

value_parser value_flag;   /* bool; takes no text */
value_parser value_string; /* const char *, not empty */
value_parser value_bytes;  /* struct bytes */
value_parser value_list;   /* struct bytes_list, which gets one more item */
value_parser value_count;  /* uint64_t, from 1 */
value_parser value_size;   /* uint64_t bytes, from megabytes or a number with k, M, G or T */
value_parser value_limit;  /* likewise, or "none" for EXECUTOR_UNLIMITED */

value_parser value_memory_limit; /* uint64_t */
value_parser value_seconds;      /* uint64_t */
value_parser value_jobs;         /* size_t */
value_parser value_overapprox;   /* unsigned */
value_parser value_name;         /* const char *, as AFL++ allows for an instance */
value_parser value_extension;    /* const char *, with no dot */
value_parser value_executor;     /* enum executor_kind */
value_parser value_guard;        /* enum guard_use */
value_parser value_waiting;      /* enum waiting */
value_parser value_status;       /* uint8_t, from 1 */

/* These set more than one field of the struct settings. */
value_parser value_timeout;
value_parser value_seed;
value_parser value_max_len;
value_parser value_samples;
value_parser value_strategy;
value_parser value_alphabet;
value_parser value_dictionary;

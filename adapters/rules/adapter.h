/* adapter.h: the rules that turn one program's responses into verdicts. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"
#include "base/observation.h"

struct adapter;

/* Loads a built-in adapter by name, or else a rule file by path. An error names file and line. */
struct adapter *adapter_load(const char *name_or_path, struct error *err);

/* Accepts NULL. */
void adapter_destroy(struct adapter *adapter);

/* Appends the adapter as a commented rule file that adapter_load reads. */
void adapter_print(const struct adapter *adapter, struct buffer *text);

/* The name of the built-in adapter at index, or NULL past the last. */
const char *adapter_builtin_name(size_t index);

/* The fixed text around each input. The target gets prefix, input and suffix, so those three
 * together are what is valid. */
struct bytes adapter_prefix(const struct adapter *adapter);
struct bytes adapter_suffix(const struct adapter *adapter);

/* Appends how a run ended and the line that holds its message, escaped for a terminal. */
void adapter_describe(const struct adapter *adapter, const struct observation *response,
                      struct buffer *text);

/* Whether a run that stays open and idle has thereby answered. The second makes it so, in an
 * inferred adapter. */
bool adapter_accepts_waiting(const struct adapter *adapter);
void adapter_accept_waiting(struct adapter *adapter);

/* Extra tokens for the search. */
const struct bytes_list *adapter_tokens(const struct adapter *adapter);

#include "executor/sanitizers.h"

#include <stdlib.h>

#include "base/alloc.h"

#define SEPARATORS ": ,\t\r\n"
/* A sanitizer would otherwise end with status 1, or go on, and its report would read as a verdict.
 */
#define MUSTS "abort_on_error=1:halt_on_error=1"

static const struct {
	const char *variable;
	const char *musts; /* these follow the user's settings, and so override them */
	bool is_read_late; /* also by another sanitizer, after that one's own variable */
} sanitizers[] = {
	{ "ASAN_OPTIONS", MUSTS ":verify_asan_link_order=0", false },
	{ "MSAN_OPTIONS", MUSTS, false },
	{ "TSAN_OPTIONS", MUSTS, false },
	/* With an exit code of 0, it would not stop. */
	{ "LSAN_OPTIONS", "abort_on_error=1:exitcode=23", true },
	{ "UBSAN_OPTIONS", MUSTS, true },
};

static const struct {
	const char *flag;
	const char *value;
	bool suits_late;
} defaults[] = {
	{ "symbolize", "0", true },
	/* A build with LeakSanitizer alone has no other purpose. */
	{ "detect_leaks", "0", false },
	{ "allocator_may_return_null", "1", true },
};

/* True too if the options include a file, which may set anything. */
static bool may_set(const char *options, const char *flag)
{
	for (const char *at = options; at && *at; at += strspn(at, SEPARATORS)) {
		if ((strncmp(at, flag, strlen(flag)) == 0 && at[strlen(flag)] == '=') ||
		    strncmp(at, "include", strlen("include")) == 0)
			return true;
		at += strcspn(at, SEPARATORS);
	}
	return false;
}

static bool user_sets(const char *flag)
{
	for (size_t i = 0; i < COUNT_OF(sanitizers); i++)
		if (may_set(getenv(sanitizers[i].variable), flag))
			return true;
	return false;
}

void sanitizers_add_options(struct bytes_list *environment)
{
	for (size_t i = 0; i < COUNT_OF(sanitizers); i++) {
		struct buffer entry = { 0 };
		buffer_append_format(&entry, "%s=", sanitizers[i].variable);
		/* A default that is read late would override what the user set elsewhere. */
		for (size_t k = 0; k < COUNT_OF(defaults); k++)
			if (!sanitizers[i].is_read_late ||
			    (defaults[k].suits_late && !user_sets(defaults[k].flag)))
				buffer_append_format(&entry, "%s=%s:", defaults[k].flag,
				                     defaults[k].value);
		const char *users = getenv(sanitizers[i].variable);
		buffer_append_format(&entry, "%s:%s", users ? users : "", sanitizers[i].musts);
		bytes_list_add(environment, buffer_view(&entry));
		buffer_finish(&entry);
	}
}

/* A sanitizer reserves terabytes, for its shadow memory or for its heap. */
bool sanitizers_lack_memory(struct bytes report)
{
	static const char *const complaints[] = { "failed to allocate", "shadow memory",
		                                  "kSpaceBeg" };
	for (size_t i = 0; i < COUNT_OF(complaints); i++)
		if (bytes_contain(report, bytes_of_string(complaints[i])))
			return bytes_contain(report, bytes_of_string("Sanitizer"));
	return false;
}

/* A report may start in mid-line, after whatever the target was printing. */
#include "target/runtimes.h"

#include <stddef.h>

// clang-format off: a line for each part of a pattern

/* A frame has two lines: the call, then a tab and the place. */
#define GO_LIBRARY ".*/go[^/]*/src/"
#define GO_REPORT                                                           \
	"(?:panic|fatal error): (?<message>.*?)(?: \\[recovered.*)?\\n"     \
	"(?s:.*?)^goroutine \\d+ .*\\n"                                     \
	"(?:(?:.+\\n)*(?=panic\\())?" /* the frames that raised it again */ \
	"(?:(?:runtime[./]|panic\\().*\\n\\t.*\\n)*"                        \
	"(?:"                                                               \
	".*\\n\\t(?=" GO_LIBRARY ")(?<place>.+:\\d+).*\\n"                  \
	"(?:.*\\n\\t" GO_LIBRARY ".*\\n)*"                                  \
	"(?:.*\\n\\t(?<caller>.+:\\d+))?"                                   \
	"|"                                                                 \
	".*\\n\\t(?<place>.+:\\d+)"                                         \
	")?"

/* The innermost frame comes last, and the last report is the one that ended the program. That of a
 * group of exceptions has a margin. */
#define PYTHON_MARGIN "(?: +\\| )?+"
#define PYTHON_FILE PYTHON_MARGIN "  File "
#define PYTHON_SOURCE "(?:" PYTHON_MARGIN "(?!  File )  .*\\n)*+"
#define PYTHON_LIBRARY "\"(?:<frozen |.*/lib(?:64)?/python[\\d.]+/(?!\\w+-packages/))"
#define PYTHON_LAST_FRAME                                                          \
	PYTHON_FILE "(?<place>\".*\", line \\d+).*\\n" PYTHON_SOURCE PYTHON_MARGIN \
		    "(?<type>[\\w.<>]+)(?:: (?<message>.*))?$"
#define PYTHON_REPORT                                                                         \
	"\\A(?:"                                                                              \
	"(?s:.*)^" PYTHON_FILE "(?!" PYTHON_LIBRARY ")"                                       \
	"(?:"                                                                                 \
	"(?<caller>\".*\", line \\d+).*\\n" PYTHON_SOURCE "(?:(?=" PYTHON_FILE PYTHON_LIBRARY \
	").*\\n" PYTHON_SOURCE ")*"                                                           \
	"(?=" PYTHON_FILE PYTHON_LIBRARY ")" PYTHON_LAST_FRAME "|"                            \
	"(?<place>\".*\", line \\d+).*\\n" PYTHON_SOURCE PYTHON_MARGIN                        \
	"(?<type>[\\w.<>]+)(?:: (?<message>.*))?$"                                            \
	")"                                                                                   \
	"|"                                                                                   \
	"(?s:.*)^" PYTHON_LAST_FRAME /* all frames are the library's */                       \
	")"
#define PYTHON_FRAME "^  File .*, in (.*)"

/* The last cause is the exception that came first. */
#define JVM_REPORT                                             \
	"Exception in thread \".*?\" (?:(?s:.*)^Caused by: )?" \
	"(?<type>[\\w.$]+)(?:: (?<message>.*))?\\n"            \
	"(?:[^\\t].*\\n)*" /* more of the message */           \
	"(?:\\tat (?:java|jdk|sun)\\..*\\n)*"                  \
	"(?:\\tat (?<place>.*))?"

#define NODE_REPORT                                                    \
	"^(?<type>[\\w.]+)(?: \\[\\w+\\])?"                            \
	"(?:: (?<message>.*)\\n(?:(?!    at ).*\\n)*+|\\n(?=    at ))" \
	"(?:    at .*(?:node:|<anonymous>\\)).*\\n)*"                  \
	"(?:    at (?<place>.*?)(?: \\{)?$)?"

// clang-format on

const struct runtime runtimes[] = {
	/* Rust, since 1.73 and before */
	{ " panicked at ", false, true, true, "panic",
	  "thread '.*' (?:\\(\\d+\\) )?panicked at (?<place>.+:\\d+):\\n(?<message>.*)", NULL },
	{ " panicked at '", false, true, true, "panic",
	  "thread '.*' panicked at '(?<message>.*)', (?<place>\\S+)$", NULL },
	{ "\ngoroutine ", false, false, true, "panic", GO_REPORT, "^(\\S+)\\(.*\\)\\n\\t" },
	/* Python, and one of its threads */
	{ "  File \"", false, false, false, "uncaught", PYTHON_REPORT, PYTHON_FRAME },
	{ "Exception in thread Thread-", false, true, false, "uncaught", PYTHON_REPORT,
	  PYTHON_FRAME },
	{ "Exception in thread \"", false, true, false, "uncaught", JVM_REPORT, "^\\tat (.*)\\(" },
	/* Node, which shows only the source of what is thrown if that is no Error */
	{ "\nNode.js v", false, false, true, "uncaught", NODE_REPORT,
	  "^    at (?|(.*) \\(.*:\\d+\\)|(.*):\\d+:\\d+)$" },
	{ "\nNode.js v", false, false, true, "uncaught value", "^(?<place>.+:\\d+)\\n.*\\n *\\^",
	  NULL },
	/* Ruby */
	{ ":in ", true, false, false, "uncaught",
	  "^(?<place>\\S+:\\d+):in [`'].*?': (?<message>.*) \\((?<type>[A-Z][\\w:]*)\\)$",
	  "^\\tfrom .*:in [`'](.*)'" },
	/* OCaml */
	{ "Fatal error: exception ", true, false, false, "uncaught",
	  "Fatal error: exception (?<type>[\\w.]+)(?<message>.*)", NULL },
	/* C++, with GNU's library and with LLVM's */
	{ "terminate called after ", true, false, true, "uncaught",
	  "terminate called after throwing an instance of '(?<type>.*)'"
	  "(?:\\n  what\\(\\):  (?<message>.*))?",
	  NULL },
	{ "uncaught exception of type ", true, false, true, "uncaught",
	  "terminating .* uncaught exception of type (?<type>\\S+?)(?:: (?<message>.*))?$", NULL },
};

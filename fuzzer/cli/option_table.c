#include "cli/options.h"

#include "base/alloc.h"

#define IN_SETTINGS(field) offsetof(struct settings, field)
#define IN_CAMPAIGN(field) IN_SETTINGS(campaign.field)
#define IN_EXECUTOR(field) IN_CAMPAIGN(oracle.executor.field)
#define WHOLE_SETTINGS 0

static const struct option_row options[] = {
	{ OPTIONS_FOLDER, 'o', "output", "DIR", value_string, IN_CAMPAIGN(output),
	  "The output folder. Results go in DIR/default." },
	{ OPTIONS_FOLDER, 'S', "name", "NAME", value_name, IN_CAMPAIGN(name),
	  "Put results in DIR/NAME instead. Campaigns and AFL++ instances in one DIR build on each "
	  "other's inputs." },
	{ OPTIONS_RESULT_FILE, 'o', "output", "FILE", value_string, IN_SETTINGS(result_path),
	  "Where to write the result, or - for standard output." },
	{ OPTIONS_GENERATED, 'o', "output", "DIR", value_string, IN_SETTINGS(result_path),
	  "Write each generated input to a new file in this folder." },
	{ OPTIONS_GENERATED, 0, "raw", NULL, value_flag, IN_SETTINGS(raw),
	  "Print each generated input as it is, and a newline, instead of a line of JSON." },
	{ OPTIONS_FOLDER, 0, "disk-cap", "SIZE", value_size, IN_CAMPAIGN(caps.disk_bytes),
	  "The most that valid.jsonl may take. Default: 1G." },
	{ OPTIONS_FOLDER, 0, "memory-cap", "SIZE", value_size, IN_CAMPAIGN(caps.memory_bytes),
	  "The memory for telling new inputs from old; valid.jsonl takes one input for each 5 "
	  "bytes. "
	  "Default: 16M." },

	{ OPTIONS_TIME, 'V', "time", "SECONDS", value_seconds, IN_CAMPAIGN(limits.seconds),
	  "Stop after this long, counted from when the target has started." },
	{ OPTIONS_EXECS, 'E', "execs", "N", value_count, IN_CAMPAIGN(limits.execs),
	  "Stop after about this many runs of the target." },
	{ OPTIONS_CAMPAIGN, 'j', "jobs", "N", value_jobs, IN_CAMPAIGN(jobs),
	  "Run this many workers, which share what they learn. Default: 1." },
	{ OPTIONS_CAMPAIGN, 0, "fail-on-findings", NULL, value_flag, IN_SETTINGS(fail_on_findings),
	  "Exit with status 4 if the campaign holds a crash or a hang." },
	{ OPTIONS_CHECK, 0, "response", NULL, value_flag, IN_SETTINGS(shows_response),
	  "After each verdict, show how a fresh process ends, what it prints and what confinement "
	  "refuses it, on lines that start with a tab." },
	{ OPTIONS_CHECK, 0, "fail-on-findings", NULL, value_flag, IN_SETTINGS(fail_on_findings),
	  "Also run each file in fresh processes and under the guarding allocator, and exit with "
	  "status 4 if any crashes or hangs." },
	{ OPTIONS_RUN, 0, "require-valid", NULL, value_flag, IN_SETTINGS(require_valid),
	  "Exit with status 3 if this build of the target has accepted no input." },
	{ OPTIONS_RUN, 0, "diff", NULL, value_flag, IN_SETTINGS(diff),
	  "Take a second target after another --, search with both, and save in differences/ "
	  "inputs that only one accepts." },
	{ OPTIONS_RUN, 0, "rebuilt", NULL, value_flag, IN_CAMPAIGN(rebuilt),
	  "Resume on a new build of the target. First replays the findings and the queue, and "
	  "reports what has changed." },
	{ OPTIONS_CAMPAIGN, 0, "guard", "some|all|none", value_guard, IN_CAMPAIGN(oracle.guard_use),
	  "Which inputs also run under the guarding allocator, which shows silent heap errors. "
	  "some "
	  "is every queue entry and a share of the rest. Default: some." },
	{ OPTIONS_CAMPAIGN, 0, "whole-runs", NULL, value_flag, IN_CAMPAIGN(oracle.runs_whole),
	  "Run every input to its real end. By default, most runs of a target with a slow teardown "
	  "end once their verdict is known." },
	{ OPTIONS_CAMPAIGN, 0, "no-affinity", NULL, value_flag, IN_CAMPAIGN(no_affinity),
	  "Do not bind each worker and its target to a free core." },
	{ OPTIONS_CAMPAIGN, 0, "no-screen", NULL, value_flag, IN_CAMPAIGN(no_screen),
	  "Print plain lines of progress, even on a terminal." },

	{ OPTIONS_ADAPTER, 0, "adapter", "NAME|FILE", value_string, IN_CAMPAIGN(adapter),
	  "How to read the target's answers: a built-in adapter or a rule file. Default: "
	  "inferred." },
	{ OPTIONS_SAMPLES, 'i', "input", "PATH", value_samples, WHOLE_SETTINGS,
	  "Sample inputs: a folder or one file. Optional, and may be repeated. At most 1M each and "
	  "64M in all." },
	{ OPTIONS_ALPHABET, 'x', "dictionary", "PATH", value_dictionary, WHOLE_SETTINGS,
	  "Tokens to use: an AFL++ dictionary (FILE or FILE@LEVEL, at most 4M), or a folder with "
	  "one "
	  "token in each file. A bad line gets a warning. May be repeated." },
	{ OPTIONS_SEARCH, 0, "strategy", "auto|paper|random", value_strategy, WHOLE_SETTINGS,
	  "auto learns the language as it goes; paper is the published algorithm and nothing else; "
	  "random is the baseline. Default: auto." },
	{ OPTIONS_BLACK_BOX, 0, "black-box", NULL, value_flag, IN_CAMPAIGN(black_box),
	  "Use only how the target ends, what it prints and how far it reads, as the paper does. "
	  "The paper and random strategies imply it, and so does learn." },
	{ OPTIONS_OBSERVE, 0, "observe", "NAME", value_list, IN_CAMPAIGN(observed),
	  "Observe only the program and libraries whose file names hold NAME. May be repeated. "
	  "Default: all but the C and C++ runtimes." },
	{ OPTIONS_ALPHABET, 0, "alphabet", "printable|bytes|chars:SET", value_alphabet,
	  WHOLE_SETTINGS,
	  "The single bytes to use: printable ASCII with white space, all 256, or the bytes of "
	  "SET." },
	{ OPTIONS_ALPHABET, 0, "prefix", "TEXT", value_bytes, IN_CAMPAIGN(search.prefix),
	  "Start every input with this text." },
	{ OPTIONS_ALPHABET, 0, "max-len", "N", value_max_len, WHOLE_SETTINGS,
	  "The longest input, in bytes, up to 1048576. Default for a campaign: 1000, or twice the "
	  "longest sample if that is more." },
	{ OPTIONS_SEARCH, 0, "overapprox", "N", value_overapprox, IN_CAMPAIGN(search.overapprox),
	  "For the paper strategy: try sequences of up to this many symbols where the target "
	  "judges "
	  "several at once. Default: 1." },
	{ OPTIONS_SEARCH, 0, "disable-moves", "LIST", value_string,
	  IN_CAMPAIGN(search.disabled_moves),
	  "Moves that the auto strategy must do without, with commas between their names." },
	{ OPTIONS_SEED, 's', "seed", "N", value_seed, WHOLE_SETTINGS,
	  "The seed for random choices. With one worker, the same -s and -E give the same inputs "
	  "in "
	  "the same order." },

	{ OPTIONS_ENUMERATE, 0, "prune", "careful|eager|none", value_string, IN_SETTINGS(prune),
	  "When to give up a prefix that the target rejects: once it cannot be a half-typed token, "
	  "at once, or never. Default: careful." },
	{ OPTIONS_ENUMERATE, 0, "diff", NULL, value_flag, IN_SETTINGS(diff),
	  "Take a second target after another --, and print the inputs that only one accepts." },
	{ OPTIONS_GENERATE, 'n', "count", "N", value_count, IN_SETTINGS(count),
	  "How many inputs to generate. Default: 10." },
	{ OPTIONS_GENERATE, 0, "max-len", "N", value_max_len, WHOLE_SETTINGS,
	  "The longest input to generate, in bytes, up to 1048576. Default: 256." },

	{ OPTIONS_TARGET, 0, "executor", "auto|persistent|fork|spawn", value_executor,
	  IN_EXECUTOR(kind),
	  "How to run the target. auto takes the fastest that agrees with a fresh process; a named "
	  "one is used or refused. Default: auto." },
	{ OPTIONS_TARGET, 't', "timeout", "MS", value_timeout, WHOLE_SETTINGS,
	  "A run longer than this is a hang. With a + after it, the search works with a shorter "
	  "limit "
	  "that suits the target. Default: 1000+." },
	{ OPTIONS_TARGET, 'e', "extension", "EXT", value_extension, IN_EXECUTOR(extension),
	  "The extension of the file that @@ stands for." },
	{ OPTIONS_TARGET, 'f', "file", "NAME", value_string, IN_EXECUTOR(input_name),
	  "Put the input at this path, for a target that reads a fixed one. A file of yours with "
	  "that "
	  "name stays as it is." },
	{ OPTIONS_TARGET, 0, "as-text", NULL, value_flag, IN_EXECUTOR(input_as_text),
	  "Let @@ stand for the input itself instead of its path." },
	{ OPTIONS_TARGET, 0, "ok-status", "N", value_status, IN_EXECUTOR(ok_status),
	  "Take this exit status for 0, if the target ends so on input that has parsed." },
	{ OPTIONS_TARGET, 0, "waiting", "auto|accept|hang", value_waiting, IN_EXECUTOR(waiting),
	  "What it means if the target stays open and idle, as a viewer does. With auto, a given "
	  "or saved adapter says; otherwise it accepts, until some run exits with status 0. "
	  "Default: auto." },
	{ OPTIONS_TARGET, 0, "signals-only", NULL, value_flag, IN_EXECUTOR(signals_only),
	  "Take nothing for a crash but a signal that ends the target's first process, and the "
	  "adapter's [crash] rules." },

	{ OPTIONS_CONFINEMENT, 'm', "memory", "SIZE", value_memory_limit,
	  IN_EXECUTOR(confinement.memory_bytes),
	  "Limit the target's address space, or lift the limit with none. Default: 2G of writable "
	  "memory, or a 16th of the machine's if that is more." },
	{ OPTIONS_CONFINEMENT, 0, "file-limit", "SIZE", value_limit,
	  IN_EXECUTOR(confinement.file_bytes),
	  "The largest file that the target may write, or none. Default: 64M." },
	{ OPTIONS_CONFINEMENT, 0, "writable", "DIR", value_string,
	  IN_EXECUTOR(confinement.writable_folder),
	  "Let the target write in this folder too, for logs or coverage counts." },
	{ OPTIONS_CONFINEMENT, 0, "allow-writes", NULL, value_flag,
	  IN_EXECUTOR(confinement.allow_writes),
	  "Let the target write outside its scratch folder." },
	{ OPTIONS_CONFINEMENT, 0, "allow-network", NULL, value_flag,
	  IN_EXECUTOR(confinement.allow_network), "Let the target use the network." },
	{ OPTIONS_CONFINEMENT, 0, "allow-signals", NULL, value_flag,
	  IN_EXECUTOR(confinement.allow_signals),
	  "Let the target signal processes that it did not start." },
	{ OPTIONS_CONFINEMENT, 0, "allow-core-files", NULL, value_flag,
	  IN_EXECUTOR(confinement.allow_core_files), "Let a crashing target dump core." },
};

const struct option_row *option_at(size_t index)
{
	return index < COUNT_OF(options) ? &options[index] : NULL;
}

const char *option_heading(const struct option_row *option)
{
	switch (option->group) {
	case OPTIONS_FOLDER:
	case OPTIONS_RESULT_FILE:
	case OPTIONS_GENERATED:
		return "Output";
	case OPTIONS_TIME:
	case OPTIONS_EXECS:
	case OPTIONS_CAMPAIGN:
	case OPTIONS_RUN:
	case OPTIONS_CHECK:
		return "Running";
	case OPTIONS_TARGET:
		return "Target";
	case OPTIONS_CONFINEMENT:
		return "Confinement";
	default:
		return "Inputs";
	}
}

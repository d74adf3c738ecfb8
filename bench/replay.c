/* replay.c: run each framed input in a fresh, confined process, and answer "accepted" (status 0) or
 * "rejected". Saved inputs are programs, so the evaluation never runs them in any other way. */
#include "bench/framed.h"
#include "executor/executor.h"

static bool answer_all(struct executor *executor, struct error *err)
{
	setlinebuf(stdout);
	puts("ready");
	for (struct bytes input; framed_read(&input);) {
		struct observation seen;
		if (!executor_run(executor, &input, 1, RUN_PLAIN, &seen, err))
			return false;
		puts(seen.end == RUN_EXITED && seen.code == 0 ? "accepted" : "rejected");
	}
	return true;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("usage: replay WRITABLE_FOLDER TARGET...\n", stderr);
		return 2;
	}
	struct executor_options options = {
		.argv = argv + 2,
		.kind = EXECUTOR_SPAWN,
		.confinement.writable_folder = argv[1],
	};
	struct error err;
	struct executor *executor = executor_create(&options, &err);
	bool ok = executor && answer_all(executor, &err);
	if (!ok)
		fprintf(stderr, "replay: %s\n", err.message);
	executor_destroy(executor);
	return !ok;
}

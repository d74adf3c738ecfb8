#include "target/oracle.h"

#include "base/complaint.h"
#include "lexicon/words.h"
#include "target/quote.h"

/* NULL if the quote's remedy is the likely one. */
static const char *guess_why_unread(const struct oracle *oracle, const struct quote *quote)
{
	struct bytes output = buffer_view(&quote->output);
	if (bytes_contain(output, bytes_of_string("error while loading shared libraries")) ||
	    bytes_contain(output, bytes_of_string("symbol lookup error")) ||
	    bytes_contain(output, bytes_of_string("not found (required by")))
		return "Install the library that it lacks, or put its folder in LD_LIBRARY_PATH";
	if (quote->remedy.size && (text_tells_of_denial(output) || text_tells_of_no_memory(output)))
		return NULL;
	if (oracle->options.executor.input_name)
		return "Check that -f gives the path just as it opens it";
	if (executor_input_path(oracle->executor))
		return "Check its command by hand. If it goes by the file's extension, add -e EXT; "
		       "if it takes @FILE, write @@@; if it takes the text itself, add --as-text";
	return "If it takes a file name, put @@ in its place; if it reads a fixed one, add "
	       "-f NAME; if it takes the text itself, put @@ there and add --as-text";
}

bool oracle_check_reads(const struct oracle *oracle, struct error *err)
{
	const struct executor_options *options = &oracle->options.executor;
	struct observation seen;
	if (!executor_status(oracle->executor)->ignores_input)
		return true;
	if (!executor_run_fresh(oracle->executor, bytes_of_string("1\n"), options->timeout_ms,
	                        &seen, NULL, err))
		return false;
	struct quote quote = { 0 };
	struct buffer said = { 0 };
	quote_take(&quote, oracle->executor, &seen);
	quote_add_refusal(&quote, oracle->executor, NULL);
	quote_print(&quote, &said);
	const char *guess = guess_why_unread(oracle, &quote);
	if (guess)
		buffer_append_format(&said, ". %s", guess);
	if (quote.remedy.size)
		buffer_append_format(&said, ". %s", buffer_string(&quote.remedy));
	error_set(err, 0, "%s never reads its input. It ends with %s", options->argv[0],
	          buffer_string(&said));
	buffer_finish(&said);
	quote_finish(&quote);
	return false;
}

bool oracle_init(struct oracle *oracle, const struct oracle_options *options, struct budget *budget,
                 struct run_listener listener, struct error *err)
{
	*oracle = (struct oracle){ .options = *options, .budget = budget };
	struct executor_options *executor = &oracle->options.executor;
	executor->interrupted = budget->limits.interrupted;
	if (!executor->timeout_ms)
		executor->timeout_ms = ORACLE_DEFAULT_TIMEOUT_MS;
	executor->guards &= options->guard_use != GUARD_USE_NONE;
	executor->overhear = detector_overhear;
	executor->overhear_context = &oracle->detector;
	oracle->detector.signals_only = executor->signals_only;
	oracle->detector.timeout_ms = executor->timeout_ms;
	budget_hold_clock(budget);
	oracle->executor = oracle->detector.executor = executor_create(executor, err);
	budget_restart_clock(budget);
	if (!oracle->executor || (!options->may_ignore_input && !oracle_check_reads(oracle, err)))
		return false;

	struct budgeted_runner_options runner_options = { executor->timeout_ms,
		                                          options->scale_timeout, listener };
	oracle->runner = budgeted_runner_create(&oracle->detector, budget, runner_options);
	return true;
}

void oracle_finish(struct oracle *oracle)
{
	words_finish(&oracle->words);
	judge_destroy(oracle->judge);
	adapter_destroy(oracle->adapter);
	budgeted_runner_destroy(oracle->runner);
	executor_destroy(oracle->executor);
	detector_finish(&oracle->detector);
	*oracle = (struct oracle){ 0 };
}

void oracle_set_adapter(struct oracle *oracle, struct adapter *adapter)
{
	oracle->adapter = adapter;
	oracle->judge = oracle->detector.judge =
		judge_create(adapter, budgeted_runner_interface(oracle->runner));
}

bool oracle_load_adapter(struct oracle *oracle, const char *name_or_path, struct error *err)
{
	struct adapter *adapter = adapter_load(name_or_path, err);
	if (!adapter)
		return false;
	oracle_set_adapter(oracle, adapter);
	executor_set_waiting(oracle->executor,
	                     adapter_accepts_waiting(adapter) ? WAITING_ACCEPTS : WAITING_HANGS);
	return true;
}

void oracle_print_adapter(const struct oracle *oracle, struct buffer *text)
{
	if (oracle->is_inferred && executor_waiting(oracle->executor) == WAITING_ACCEPTS)
		adapter_accept_waiting(oracle->adapter);
	adapter_print(oracle->adapter, text);
}

const struct words *oracle_words(struct oracle *oracle)
{
	if (oracle->words.ranked.count == 0)
		words_collect(executor_target_files(oracle->executor), &oracle->words);
	return &oracle->words;
}

bool oracle_infer_adapter(struct oracle *oracle, const struct bytes_list *samples, bool has_prefix,
                          struct inference_report *report, struct error *err)
{
	struct budget *budget = oracle->budget;
	uint64_t max_execs = budget->limits.execs;
	budget->limits.execs = 0;
	struct adapter *adapter = adapter_infer(
		budgeted_runner_interface(oracle->runner),
		(struct inference_clues){ samples, &oracle_words(oracle)->ranked, has_prefix },
		report);
	budget->limits.execs = max_execs;

	if (adapter && budget->reason == STOP_NOT_YET) {
		oracle->is_inferred = true;
		oracle_set_adapter(oracle, adapter);
		return true;
	}
	adapter_destroy(adapter);
	if (!budgeted_runner_check(oracle->runner, err))
		return false;
	return fail(err,
	            "stopped while still working out how %s answers, because %s. "
	            "Allow more time, or pass --adapter",
	            oracle->options.executor.argv[0], stop_reason_text(budget->reason));
}

struct bytes oracle_wrap(const struct oracle *oracle, struct bytes input, struct buffer *whole)
{
	whole->size = 0;
	buffer_append(whole, adapter_prefix(oracle->adapter));
	buffer_append(whole, input);
	buffer_append(whole, adapter_suffix(oracle->adapter));
	return buffer_view(whole);
}

struct bytes oracle_unwrap(const struct oracle *oracle, struct bytes whole)
{
	struct bytes prefix = adapter_prefix(oracle->adapter);
	struct bytes suffix = adapter_suffix(oracle->adapter);
	if (whole.size >= prefix.size && bytes_equal(bytes_slice(whole, 0, prefix.size), prefix))
		whole = bytes_slice(whole, prefix.size, whole.size);
	if (whole.size >= suffix.size &&
	    bytes_equal(bytes_slice(whole, whole.size - suffix.size, whole.size), suffix))
		whole.size -= suffix.size;
	return whole;
}

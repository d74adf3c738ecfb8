#include "adapters/infer.h"

#include <stdio.h>

struct adapter *adapter_infer(struct runner runner, const struct bytes_list *samples,
                              struct inference_report *report)
{
	(void)runner;
	(void)samples;
	*report = (struct inference_report){ .quality = FEEDBACK_VIABILITY };
	snprintf(report->summary, sizeof report->summary, "assumed the 'exit' convention");
	struct error unused;
	return adapter_load("exit", &unused);
}

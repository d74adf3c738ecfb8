#include "adapters/infer/notebook.h"

#include <stdlib.h>

#include "base/alloc.h"

static struct bytes keep(struct notebook *notebook, struct bytes text)
{
	bytes_list_add(&notebook->texts, text);
	return notebook->texts.items[notebook->texts.count - 1];
}

static const struct note *add_note(struct notebook *notebook, struct bytes input,
                                   enum run_mode mode)
{
	if (mode != notebook->unrun_mode)
		notebook_run(notebook);
	notebook->unrun_mode = mode;
	struct note *note = alloc_zeroed(1, sizeof *note);
	note->input = keep(notebook, input);
	note->response =
		(struct observation){ .end = RUN_SKIPPED, .read_extent = READ_EXTENT_UNKNOWN };
	notebook->notes = alloc_reserve(notebook->notes, &notebook->capacity, notebook->count + 1,
	                                sizeof *notebook->notes);
	notebook->notes[notebook->count++] = note;
	return note;
}

const struct note *notebook_ask(struct notebook *notebook, struct bytes head, struct bytes tail,
                                enum run_mode mode)
{
	struct buffer input = { 0 };
	buffer_append(&input, head);
	buffer_append(&input, tail);
	uint64_t *number = hash_map_at(&notebook->numbers, bytes_hash(buffer_view(&input), mode));
	if (*number == 0) {
		add_note(notebook, buffer_view(&input), mode);
		*number = notebook->count;
	}
	buffer_finish(&input);
	return notebook->notes[*number - 1];
}

const struct note *notebook_ask_again(struct notebook *notebook, const struct note *note)
{
	return add_note(notebook, note->input, RUN_PLAIN);
}

void notebook_run(struct notebook *notebook)
{
	struct bytes inputs[RUN_MAX_BATCH];
	struct observation responses[RUN_MAX_BATCH];
	while (!notebook->stopped && notebook->first_unrun < notebook->count) {
		struct note **notes = notebook->notes + notebook->first_unrun;
		size_t count = size_min(notebook->count - notebook->first_unrun, RUN_MAX_BATCH);
		for (size_t i = 0; i < count; i++)
			inputs[i] = notes[i]->input;
		notebook->stopped = !notebook->runner.run(notebook->runner.context, inputs, count,
		                                          notebook->unrun_mode, responses);
		for (size_t i = 0; i < count && !notebook->stopped; i++) {
			notes[i]->response = responses[i];
			notes[i]->response.out = keep(notebook, responses[i].out);
			notes[i]->response.err = keep(notebook, responses[i].err);
		}
		notebook->first_unrun += count;
	}
}

static bool run_through(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
                        struct observation *observations)
{
	struct notebook *notebook = context;
	const struct note *notes[RUN_MAX_BATCH];
	for (size_t i = 0; i < count; i++)
		notes[i] = notebook_ask(notebook, inputs[i], (struct bytes){ 0 }, mode);
	notebook_run(notebook);
	for (size_t i = 0; i < count; i++)
		observations[i] = notes[i]->response;
	return !notebook->stopped;
}

struct runner notebook_runner(struct notebook *notebook)
{
	return (struct runner){ run_through, notebook, notebook->runner.input_path };
}

void notebook_finish(struct notebook *notebook)
{
	for (size_t i = 0; i < notebook->count; i++)
		free(notebook->notes[i]);
	free(notebook->notes);
	hash_map_finish(&notebook->numbers);
	bytes_list_finish(&notebook->texts);
}

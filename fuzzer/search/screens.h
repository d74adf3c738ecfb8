/* screens.h: which guesses at tokens to try next, and where. A screen is a slot, and how far its
 * guesses of one kind have got. */
#pragma once
#include "search/stage.h"

#define MAX_SCREENS 2048

struct screen {
	struct buffer before, after;
	struct buffer glue; /* if not empty, many words with this between them go in one run */
	struct bytes_list neighbours; /* of its finds, which go before all other guesses */
	bool takes_marks;
	bool is_of_state; /* and so unlike other screens, whatever its response */
	bool is_spent;
	size_t construct;
	size_t neighbours_tried, hints_tried, tried;
	size_t first_hint;    /* those before it came with the screen, and go newest first */
	size_t tried_at_find; /* the last */
	float promise;
};

/* All zeros is empty. */
struct screens {
	struct screen items[MAX_SCREENS];
	size_t count, opened, grouped;
	struct bytes_list hints[2]; /* words, and marks: guesses with a reason */
	struct hash_map seen;       /* hints, slots, and how many screens have each response */
	bool has_one_for_names;
	bool is_urgent; /* the next turn is for hints alone */
	struct batch batch;
};

static inline struct slot screen_slot(const struct screen *screen)
{
	return (struct slot){ buffer_view(&screen->before), buffer_view(&screen->after) };
}

/* For a RESULT_SLOT. One like it that is known already is passed over. */
void screens_add(struct screens *screens, const struct lexicon *lexicon,
                 const struct stage_result *slot, bool takes_marks);

void screens_add_hint(struct screens *screens, struct bytes hint);

/* The word has proved to be a new token there. */
void screens_note_find(struct screens *screens, const struct stage_context *context,
                       struct screen *screen, struct bytes word);

/* The most promising screen, or NULL. Appends its next guesses, less those that a test in groups
 * has ruled out. */
struct screen *screens_draw(struct screens *screens, const struct stage_context *context,
                            struct bytes_list *guesses);

void screens_finish(struct screens *screens);

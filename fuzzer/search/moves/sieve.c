#include "search/moves/sieve.h"

#include "base/alloc.h"
#include "base/ascii.h"

#define MAX_GLUED_SITES 8
#define SUBGROUP_SIZE 4

static void add_group(struct slate *slate, const struct site *site, const struct bytes *words,
                      size_t count)
{
	slate_write(slate, buffer_view(&site->before));
	for (size_t i = 0; i < count; i++) {
		if (i > 0)
			slate_write(slate, buffer_view(&site->glue));
		slate_write(slate, words[i]);
	}
	slate_add(slate, buffer_view(&site->after), NO_BYTES, NO_BYTES, 0);
}

/* The glue must hold a whole group together, and must not hide junk as a comment would. */
static bool glue_works(struct knowledge *knowledge, const struct site *site, struct answer plain)
{
	struct snippet names[SITE_GROUP_SIZE];
	struct bytes words[SITE_GROUP_SIZE];
	for (size_t i = 0; i < SITE_GROUP_SIZE; i++) {
		names[i] = snippet_of(bytes_of_string("qzj"));
		snippet_append_byte(&names[i], (uint8_t)('a' + i));
		words[i] = snippet_view(&names[i]);
	}
	struct slate slate = { 0 };
	add_group(&slate, site, words, SITE_GROUP_SIZE);
	words[SITE_GROUP_SIZE - 1] = JUNK;
	add_group(&slate, site, words, SITE_GROUP_SIZE);
	asker_ask_quietly(&knowledge->asker, &slate);
	bool works =
		answers_alike(slate_answer(&slate, 0), plain) && !is_valid(slate_answer(&slate, 1));
	slate_finish(&slate);
	return works;
}

static struct answer plain_answer(struct knowledge *knowledge, const struct site *site)
{
	return asker_ask_one(&knowledge->asker, buffer_view(&site->before), bytes_of_string("qzjq"),
	                     buffer_view(&site->after));
}

void sieve_prepare(struct knowledge *knowledge, struct site *site)
{
	/* The first few repeat the whole input, and the rest only the name. */
	static const char *const joints[] = { "\n", ";", "", ",", "+", "=" };
	const size_t whole_joints = 3;
	struct answer plain = plain_answer(knowledge, site);
	/* A member shows only in the value that is printed, which is that of the last in a group.
	 */
	if (!is_valid(plain) || site->kind == SITE_OF_MEMBER ||
	    knowledge->sites.glued_count == MAX_GLUED_SITES)
		return;
	for (size_t i = 0; i < COUNT_OF(joints); i++) {
		buffer_append(&site->glue, i < whole_joints ? buffer_view(&site->after) : NO_BYTES);
		buffer_append(&site->glue, bytes_of_string(joints[i]));
		buffer_append(&site->glue,
		              i < whole_joints ? buffer_view(&site->before) : NO_BYTES);
		struct bytes glue = buffer_view(&site->glue);
		if (glue.size > 0 && !is_word_byte(glue.data[0]) &&
		    glue_works(knowledge, site, plain)) {
			site->promise += 1 / (float)++knowledge->sites.glued_count;
			return;
		}
		site->glue.size = 0;
	}
}

static void sieve_once(struct knowledge *knowledge, const struct site *site,
                       struct bytes_list *guesses, size_t group_size)
{
	struct slate slate = { 0 };
	for (size_t first = 0; first < guesses->count; first += group_size)
		add_group(&slate, site, guesses->items + first,
		          size_min(group_size, guesses->count - first));
	asker_ask_quietly(&knowledge->asker, &slate);
	struct answer plain = plain_answer(knowledge, site);
	struct bytes_list left = { 0 };
	for (size_t i = 0; i < guesses->count; i++)
		if (!answers_alike(slate_answer(&slate, i / group_size), plain))
			bytes_list_add(&left, guesses->items[i]);
	bytes_list_finish(guesses);
	*guesses = left;
	slate_finish(&slate);
}

void sieve_guesses(struct knowledge *knowledge, const struct site *site, struct bytes_list *guesses)
{
	sieve_once(knowledge, site, guesses, SITE_GROUP_SIZE);
	sieve_once(knowledge, site, guesses, SUBGROUP_SIZE);
}

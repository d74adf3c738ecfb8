#include "grammar/learn/sketch.h"

#include "base/alloc.h"

size_t form_count_holes(const struct form *form)
{
	size_t count = 0;
	for (size_t i = 0; i < HOLE_SET_WORDS; i++)
		count += (size_t)__builtin_popcountll(form->fits.words[i]);
	return count;
}

void cells_add(struct cells *list, struct cell cell)
{
	list->items = alloc_reserve(list->items, &list->capacity, list->count + 1, sizeof cell);
	list->items[list->count++] = cell;
}

struct sketch *sketch_create(void)
{
	struct sketch *sketch = alloc_zeroed(1, sizeof *sketch);
	sketch->hole_count = SKETCH_ROOT + 1;
	return sketch;
}

bool sketch_add_token(struct sketch *sketch)
{
	if (sketch->form_count == SKETCH_MAX_FORMS)
		return false;
	sketch->forms[sketch->form_count].phrase = phrase_of_token(sketch->token_count);
	sketch->token_forms[sketch->token_count++] = sketch->form_count++;
	return true;
}

bool sketch_add_form(struct sketch *sketch, const struct place *home, const size_t *parts,
                     size_t count)
{
	if (sketch->form_count == SKETCH_MAX_FORMS || sketch->hole_count + count > SKETCH_MAX_HOLES)
		return false;
	size_t first = sketch->hole_count;
	struct form *form = &sketch->forms[sketch->form_count];
	*form = (struct form){ .home = *home, .first_hole = first, .hole_count = count };
	for (size_t i = 0; i < count; i++) {
		struct hole *hole = &sketch->holes[first + i];
		hole->owner = sketch->form_count;
		hole->usual = parts[i];
		hole->start = form->phrase.count;
		phrase_append(&form->phrase, &sketch->forms[parts[i]].phrase);
		hole->end = form->phrase.count;
		sketch_set(sketch, (struct cell){ first + i, parts[i] }, true);
	}
	for (struct hole *hole = &sketch->holes[first]; hole < &sketch->holes[first + count];
	     hole++)
		hole->place = place_within(home, &form->phrase, hole->start, hole->end);
	hole_set_add(&sketch->first_holes, first);
	hole_set_add(&sketch->last_holes, first + count - 1);
	sketch->hole_count += count;
	sketch->form_count++;
	return true;
}

void sketch_set(struct sketch *sketch, struct cell cell, bool fits)
{
	if (sketch_has(sketch, cell) == fits)
		return;
	struct hole *hole = &sketch->holes[cell.hole];
	sketch->forms[cell.form].fits.words[cell.hole / 64] ^= UINT64_C(1) << (cell.hole % 64);
	hole->signature ^= mix_bits(cell.form + 1);
	if (fits) {
		hole->fillers[hole->filler_count++] = (uint16_t)cell.form;
		return;
	}
	size_t at = 0;
	while (hole->fillers[at] != cell.form)
		at++;
	hole->fillers[at] = hole->fillers[--hole->filler_count];
}

size_t sketch_find(const struct sketch *sketch, const struct phrase *phrase)
{
	for (size_t form = 0; form < sketch->form_count; form++)
		if (bytes_equal(phrase_view(&sketch->forms[form].phrase), phrase_view(phrase)))
			return form;
	return SKETCH_MAX_FORMS;
}

struct phrase sketch_fill(const struct sketch *sketch, size_t hole, const struct phrase *filling)
{
	const struct hole *at = &sketch->holes[hole];
	if (hole == SKETCH_ROOT)
		return *filling;
	return phrase_replace(&sketch->forms[at->owner].phrase, at->start, at->end, filling);
}

struct phrase sketch_sentence(const struct sketch *sketch, struct cell cell)
{
	return phrase_at(&sketch->holes[cell.hole].place, &sketch->forms[cell.form].phrase);
}

bool sketch_is_new_kind(const struct sketch *sketch, size_t hole)
{
	for (size_t earlier = 0; earlier < hole; earlier++)
		if (sketch->holes[earlier].signature == sketch->holes[hole].signature)
			return false;
	return true;
}

size_t sketch_pick_hole(const struct sketch *sketch, size_t form, struct rng *rng)
{
	const uint64_t *words = sketch->forms[form].fits.words;
	size_t count = form_count_holes(&sketch->forms[form]);
	size_t skip = count ? rng_below(rng, count) : 0;
	for (size_t i = 0; i < HOLE_SET_WORDS; i++)
		for (uint64_t word = words[i]; word; word &= word - 1)
			if (skip-- == 0)
				return i * 64 + (size_t)__builtin_ctzll(word);
	return SKETCH_MAX_HOLES;
}

size_t sketch_cut(const struct sketch *sketch, const struct phrase *phrase, size_t *parts)
{
	struct {
		size_t merit, form;
	} best[PHRASE_MAX_TOKENS + 1] = { { 0 } }; /* for the tokens from here on */
	for (size_t start = phrase->count; start-- > 0;) {
		best[start].merit = best[start + 1].merit;
		best[start].form = sketch->token_forms[phrase->tokens[start]];
		for (size_t end = start + 2; end <= phrase->count; end++) {
			struct phrase part = phrase_slice(phrase, start, end);
			size_t form = sketch_find(sketch, &part);
			if (form == SKETCH_MAX_FORMS)
				continue;
			size_t merit = best[end].merit + (part.count - 1U) * SKETCH_MAX_HOLES +
			               form_count_holes(&sketch->forms[form]);
			if (merit > best[start].merit) {
				best[start].merit = merit;
				best[start].form = form;
			}
		}
	}
	size_t count = 0;
	for (size_t at = 0; at < phrase->count; at += sketch->forms[best[at].form].phrase.count)
		parts[count++] = best[at].form;
	return count;
}

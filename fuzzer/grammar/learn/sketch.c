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
	*form = (struct form){ .home = *home, .first_hole = first, .end_hole = first + count };
	for (size_t i = 0; i < count; i++)
		phrase_append(&form->phrase, &sketch->forms[parts[i]].phrase);
	for (size_t i = 0, start = 0; i < count; i++) {
		size_t end = start + sketch->forms[parts[i]].phrase.count;
		sketch->holes[first + i] =
			(struct hole){ sketch->form_count, parts[i],
			               .place = place_within(home, &form->phrase, start, end) };
		sketch_set(sketch, (struct cell){ first + i, parts[i] }, true);
		start = end;
	}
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
	return NO_FORM;
}

struct phrase sketch_fill(const struct sketch *sketch, size_t hole, const struct phrase *filling,
                          struct cell beside)
{
	const struct form *owner = &sketch->forms[sketch->holes[hole].owner];
	struct phrase phrase = { 0 };
	for (size_t i = owner->first_hole; i < owner->end_hole; i++) {
		size_t form = i == beside.hole ? beside.form : sketch->holes[i].usual;
		phrase_append(&phrase, i == hole ? filling : &sketch->forms[form].phrase);
	}
	return phrase;
}

struct phrase sketch_sentence(const struct sketch *sketch, struct cell cell)
{
	return phrase_at(&sketch->holes[cell.hole].place, &sketch->forms[cell.form].phrase);
}

size_t sketch_first_alike(const struct sketch *sketch, size_t hole)
{
	size_t first = 0;
	while (sketch->holes[first].signature != sketch->holes[hole].signature)
		first++;
	return first;
}

size_t sketch_cut(const struct sketch *sketch, const struct phrase *phrase, size_t *parts)
{
	/* For the tokens from each place on. */
	size_t merits[PHRASE_MAX_TOKENS + 1] = { 0 }, firsts[PHRASE_MAX_TOKENS + 1] = { 0 };
	for (size_t start = phrase->count; start-- > 0;) {
		merits[start] = merits[start + 1];
		firsts[start] = sketch->token_forms[phrase->tokens[start]];
		for (size_t end = start + 2; end <= phrase->count; end++) {
			struct phrase part = phrase_slice(phrase, start, end);
			size_t form = sketch_find(sketch, &part);
			if (form == NO_FORM)
				continue;
			size_t merit = merits[end] + (end - start - 1) * SKETCH_MAX_HOLES +
			               form_count_holes(&sketch->forms[form]);
			if (merit > merits[start]) {
				merits[start] = merit;
				firsts[start] = form;
			}
		}
	}
	size_t count = 0;
	for (size_t at = 0; at < phrase->count; at += sketch->forms[firsts[at]].phrase.count)
		parts[count++] = firsts[at];
	return count;
}

#include "adapters/rules/shapes.h"

#include <ctype.h>
#include <stdlib.h>

#include "adapters/rules/echo.h"
#include "base/alloc.h"

/* A shape that keeps being split has an echo that the target rewrites. */
#define MAX_VARIANTS 48
/* A shape with fewer letters says too little to stand for messages that do not fit it. */
#define MIN_DISTINCT_LETTERS 8
#define MIN_PLACEHOLDER_BYTES 3
#define MAX_WALK_STEPS 20000
/* What accepted inputs print must not crowd out the errors. */
#define MAX_ACCEPTED_SHAPES 256

/* A trie of the shapes' texts. The first SHAPE_GROUP_COUNT nodes are the roots, so 0 is no link. */
struct node {
	uint32_t child;
	uint32_t sibling;
	uint16_t shape_number; /* of the shape that ends here, from 1 */
	uint8_t symbol;
};

struct shapes {
	struct node *nodes;
	size_t node_count;
	size_t node_capacity;
	/* Past the limit, each group still gets one shape for all further messages. */
	struct shape *items[SHAPES_MAX + SHAPE_GROUP_COUNT];
	size_t count;
	size_t accepted_count;
};

struct walk {
	const struct shapes *shapes;
	struct bytes line;
	struct bytes input;
	struct shape_match *match;
	const struct shape *excluded;
	size_t steps;
};

struct shapes *shapes_create(void)
{
	struct shapes *shapes = alloc_zeroed(1, sizeof *shapes);
	shapes->node_count = shapes->node_capacity = SHAPE_GROUP_COUNT;
	shapes->nodes = alloc_zeroed(shapes->node_count, sizeof *shapes->nodes);
	return shapes;
}

void shapes_destroy(struct shapes *shapes)
{
	if (!shapes)
		return;
	for (size_t i = 0; i < shapes->count; i++) {
		bytes_list_finish(&shapes->items[i]->expected);
		free(shapes->items[i]->text);
		free(shapes->items[i]);
	}
	free(shapes->nodes);
	free(shapes);
}

size_t shapes_count(const struct shapes *shapes)
{
	return shapes->count;
}

struct shape *shapes_at(const struct shapes *shapes, size_t index)
{
	return shapes->items[index];
}

static uint8_t symbol_of(uint8_t byte)
{
	return byte >= ' ' && byte <= '~' ? byte : '?';
}

static uint32_t child_of(const struct shapes *shapes, uint32_t node, uint8_t symbol)
{
	uint32_t child = shapes->nodes[node].child;
	while (child && shapes->nodes[child].symbol != symbol)
		child = shapes->nodes[child].sibling;
	return child;
}

static uint32_t add_child(struct shapes *shapes, uint32_t node, uint8_t symbol)
{
	shapes->nodes = alloc_reserve(shapes->nodes, &shapes->node_capacity, shapes->node_count + 1,
	                              sizeof *shapes->nodes);
	uint32_t child = (uint32_t)shapes->node_count++;
	shapes->nodes[child] =
		(struct node){ .sibling = shapes->nodes[node].child, .symbol = symbol };
	shapes->nodes[node].child = child;
	return child;
}

static struct shape *insert(struct shapes *shapes, unsigned group, struct bytes text)
{
	uint32_t node = group;
	for (size_t i = 0; i < text.size; i++) {
		uint32_t child = child_of(shapes, node, text.data[i]);
		node = child ? child : add_child(shapes, node, text.data[i]);
	}
	if (shapes->nodes[node].shape_number)
		return shapes->items[shapes->nodes[node].shape_number - 1];

	struct shape *shape = alloc_zeroed(1, sizeof *shape);
	shape->text =
		alloc_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
	shape->group = group;
	shape->signature = bytes_hash(text, group) | 1;
	shapes->items[shapes->count++] = shape;
	shapes->accepted_count += group == SHAPE_GROUP_ACCEPTED;
	shapes->nodes[node].shape_number = (uint16_t)shapes->count;
	return shape;
}

struct shape *shapes_add(struct shapes *shapes, unsigned group, struct bytes text)
{
	bool is_overflow = text.size == 1 && text.data[0] == SHAPE_ECHO;
	return shapes->count < SHAPES_MAX || is_overflow ? insert(shapes, group, text) : NULL;
}

static struct bytes clip(struct bytes line)
{
	return bytes_slice(line, 0, size_min(line.size, SHAPE_MAX_LINE_BYTES));
}

bool shape_match_fits(const struct shape_match *match, struct bytes line, struct bytes input)
{
	for (size_t i = 0; i < match->echo_count && !match->is_forced; i++)
		if (!echo_is_plausible(clip(line), match->echoes[i].start, match->echoes[i].end,
		                       input))
			return false;
	return true;
}

static bool walk_from(struct walk *walk, uint32_t node, size_t at);

static bool walk_echo(struct walk *walk, uint32_t node, size_t at)
{
	struct shape_match *match = walk->match;
	if (match->echo_count == SHAPE_MAX_ECHOES)
		return false;
	struct shape_echo *echo = &match->echoes[match->echo_count++];
	for (size_t end = at + 1; end <= walk->line.size; end++) {
		*echo = (struct shape_echo){ (uint8_t)at, (uint8_t)end };
		if (walk_from(walk, node, end))
			return true;
	}
	match->echo_count--;
	return false;
}

/* Tries literal text before a number and a number before an echo. */
static bool walk_from(struct walk *walk, uint32_t node, size_t at)
{
	const struct shapes *shapes = walk->shapes;
	if (++walk->steps > MAX_WALK_STEPS)
		return false;
	if (at == walk->line.size) {
		uint16_t number = shapes->nodes[node].shape_number;
		walk->match->shape = number ? shapes->items[number - 1] : NULL;
		return number && walk->match->shape != walk->excluded &&
		       shape_match_fits(walk->match, walk->line, walk->input);
	}
	uint32_t next = child_of(shapes, node, symbol_of(walk->line.data[at]));
	if (next && walk_from(walk, next, at + 1))
		return true;
	next = child_of(shapes, node, SHAPE_NUMBER);
	size_t digits = next ? echo_number_size(walk->line, at) : 0;
	if (digits && walk_from(walk, next, at + digits))
		return true;
	next = child_of(shapes, node, SHAPE_ECHO);
	return next && walk_echo(walk, next, at);
}

static bool look_up(const struct shapes *shapes, unsigned group, struct bytes line,
                    struct bytes input, bool force, struct shape_match *match)
{
	*match = (struct shape_match){ .is_forced = force };
	struct walk walk = { .shapes = shapes, .line = clip(line), .input = input, .match = match };
	return walk_from(&walk, group, 0);
}

bool shapes_find(const struct shapes *shapes, unsigned group, struct bytes line, struct bytes input,
                 struct shape_match *match)
{
	return look_up(shapes, group, line, input, false, match);
}

static void find_placeholder(const struct shapes *shapes, struct shape *shape, struct bytes line)
{
	struct shape_match rival = { .is_forced = true };
	struct walk walk = { shapes, clip(line), .match = &rival, .excluded = shape };
	shape->shapes_searched = shapes->count;
	if (!walk_from(&walk, shape->group, 0) || rival.echo_count != 1)
		return;
	struct bytes words = bytes_slice(line, rival.echoes[0].start, rival.echoes[0].end);
	if (words.size < MIN_PLACEHOLDER_BYTES || words.size > sizeof shape->placeholder)
		return;
	memcpy(shape->placeholder, words.data, words.size);
	shape->placeholder_size = (uint8_t)words.size;
}

bool shapes_may_be_mimicked(const struct shapes *shapes, const struct shape_match *match,
                            struct bytes line, struct bytes input)
{
	struct shape *shape = match->shape;
	if (match->echo_count > 0 || match->is_forced)
		return false;
	if (shape->placeholder_size == 0 && shape->shapes_searched != shapes->count)
		find_placeholder(shapes, shape, line);
	return shape->placeholder_size > 0 &&
	       bytes_contain(input, (struct bytes){ shape->placeholder, shape->placeholder_size });
}

static void make_shape(struct shapes *shapes, unsigned group, struct bytes line, struct bytes input,
                       struct shape_match *match)
{
	uint8_t text[SHAPE_MAX_LINE_BYTES];
	size_t size = 0;
	*match = (struct shape_match){ 0 };
	for (size_t at = 0; at < line.size;) {
		bool may_echo = match->echo_count < SHAPE_MAX_ECHOES &&
		                (size == 0 || text[size - 1] != SHAPE_ECHO);
		size_t echo = may_echo ? echo_size(line, at, input) : 0;
		size_t digits = echo_number_size(line, at);
		if (echo) {
			match->echoes[match->echo_count++] =
				(struct shape_echo){ (uint8_t)at, (uint8_t)(at + echo) };
			text[size++] = SHAPE_ECHO;
			at += echo;
		} else if (digits) {
			text[size++] = SHAPE_NUMBER;
			at += digits;
		} else {
			text[size++] = symbol_of(line.data[at++]);
		}
	}
	match->shape = insert(shapes, group, (struct bytes){ text, size });
}

static bool is_distinct(const struct shape *shape)
{
	size_t letters = 0;
	for (const char *at = shape->text; *at; at++)
		letters += isalpha((uint8_t)*at) != 0;
	return letters >= MIN_DISTINCT_LETTERS;
}

void shapes_classify(struct shapes *shapes, unsigned group, struct bytes line, struct bytes input,
                     struct shape_match *match)
{
	if (look_up(shapes, group, line, input, false, match))
		return;
	bool is_full =
		shapes->count >= SHAPES_MAX ||
		(group == SHAPE_GROUP_ACCEPTED && shapes->accepted_count >= MAX_ACCEPTED_SHAPES);
	if (look_up(shapes, group, line, input, true, match) && is_distinct(match->shape)) {
		if (match->shape->variants == MAX_VARIANTS || is_full)
			return;
		match->shape->variants++;
	}
	if (!is_full) {
		make_shape(shapes, group, clip(line), input, match);
		return;
	}
	static const uint8_t anything[] = { SHAPE_ECHO };
	struct shape *overflow = insert(shapes, group, (struct bytes){ anything, sizeof anything });
	*match = (struct shape_match){ .shape = overflow, .is_forced = true };
}

bool shapes_has_words(const struct shapes *shapes, unsigned group)
{
	return shapes->nodes[group].child != 0;
}

/* shapes.h: group a target's messages by shape: their text, less numbers and echoed input.
 *
 * A new shape takes every part of its message that is also in the input for an echo. When that was
 * chance, the same message soon comes with an input that lacks the part. It then gets a more
 * literal shape, which is preferred from there on. */
#pragma once
#include "adapters/rules/evidence.h"

#define SHAPES_MAX 4096
#define SHAPE_MAX_LINE_BYTES 200
#define SHAPE_MAX_ECHOES 4
#define SHAPE_MAX_PLACEHOLDER_BYTES 24

/* In a shape's text. Bytes of a message that are not printable stand there as '?'. */
#define SHAPE_NUMBER '\1'
#define SHAPE_ECHO '\2'

/* Shapes are kept apart by group: an exit status, or one of these. */
#define SHAPE_GROUP_ANY_STATUS 256
#define SHAPE_GROUP_ACCEPTED 257
#define SHAPE_GROUP_COUNT 258

struct shape {
	char *text;
	unsigned group;
	uint64_t signature; /* depends on group and text alone */
	unsigned variants;  /* more literal shapes that were split off */
	bool expected_known;
	struct bytes_list expected;
	struct evidence evidence[WHERE_COUNT];
	struct evidence evidence_of_mimics; /* never saved */
	/* Its own words where another shape has an echo, as found when there were so many shapes.
	 */
	uint8_t placeholder[SHAPE_MAX_PLACEHOLDER_BYTES];
	uint8_t placeholder_size;
	size_t shapes_searched;
};

struct shape_match {
	struct shape *shape; /* lasts until shapes_destroy */
	bool is_forced;      /* the echoes need not be plausible: no other shape was to be had */
	uint8_t echo_count;
	struct shape_echo {
		uint8_t start, end; /* in the line */
	} echoes[SHAPE_MAX_ECHOES];
};

struct shapes;

struct shapes *shapes_create(void);

/* Accepts NULL. */
void shapes_destroy(struct shapes *shapes);

/* Finds or makes the shape of a masked line, which the target printed for this input. */
void shapes_classify(struct shapes *shapes, unsigned group, struct bytes line, struct bytes input,
                     struct shape_match *match);

/* As shapes_classify, but false where that would make a shape. */
bool shapes_find(const struct shapes *shapes, unsigned group, struct bytes line, struct bytes input,
                 struct shape_match *match);

/* Whether a match of this line holds for another input too. */
bool shape_match_fits(const struct shape_match *match, struct bytes line, struct bytes input);

/* Whether the input may only be mimicking the message, by holding the words, such as "EOF", that
 * stand where the target otherwise echoes a token. */
bool shapes_may_be_mimicked(const struct shapes *shapes, const struct shape_match *match,
                            struct bytes line, struct bytes input);

/* The shape with just this text, made if need be. NULL once there are SHAPES_MAX. */
struct shape *shapes_add(struct shapes *shapes, unsigned group, struct bytes text);

/* Shapes keep the order in which they were made. */
size_t shapes_count(const struct shapes *shapes);
struct shape *shapes_at(const struct shapes *shapes, size_t index);

/* Whether the group has any shape but the empty one. */
bool shapes_has_words(const struct shapes *shapes, unsigned group);

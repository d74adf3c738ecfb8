/* Depot's interpreter. It is lenient: what makes no sense gives nil. It holds the condition for
 * each planted bug, and is meant to have no other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bugs.h"

enum {
	MAX_STEPS = 2000,
	MAX_CALL_DEPTH = 8,
	MAX_ITEMS = 64,
	MAX_SHOWN_DEPTH = 6,
	MAX_MAGNITUDE = 1 << 30,
	NAME_BUFFER_BYTES = 16,
	VAULT_CODE = 7350291,
};

struct value {
	enum {
		NIL,
		NUMBER,
		TEXT,
		LIST,
		TASK
	} kind;
	long number;
	const char *text;
	struct list *list;
	const struct node *task;
};

struct list {
	size_t count;
	size_t depth;
	bool is_dropped;
	struct value items[MAX_ITEMS];
};

struct variable {
	const char *name;
	struct value value;
	struct variable *next;
};

static const struct value nil;
static struct variable *variables;
static int steps, call_depth, loop_depth, last_blocks;
static bool is_giving;
static struct value given;

static struct value evaluate(const struct node *node);
static void execute(const struct node *node);

static bool is(const struct node *node, const char *word)
{
	return strcmp(node->word, word) == 0;
}

static struct value number(long value)
{
	return (struct value){ NUMBER, .number = value % MAX_MAGNITUDE };
}

static struct value text(const char *from, size_t size)
{
	return (struct value){ TEXT, .text = memcpy(depot_allocate(size + 1), from, size) };
}

static struct value empty_list(void)
{
	struct list *list = depot_allocate(sizeof *list);
	list->depth = 1;
	return (struct value){ LIST, .list = list };
}

static void append(struct list *list, struct value item)
{
	if (item.kind == LIST && item.list->depth >= list->depth)
		list->depth = item.list->depth + 1;
	if (list->count < MAX_ITEMS)
		list->items[list->count++] = item;
}

static struct value *variable(const char *name)
{
	struct variable *found = variables;
	while (found && strcmp(found->name, name) != 0)
		found = found->next;
	if (!found) {
		found = depot_allocate(sizeof *found);
		*found = (struct variable){ name, nil, variables };
		variables = found;
	}
	return &found->value;
}

static bool is_true(struct value value)
{
	return value.kind == NUMBER ? value.number != 0 : value.kind != NIL;
}

static void show(struct value value, const struct list *outermost, int depth)
{
	if (value.kind == NUMBER)
		printf("%ld ", value.number);
	else if (value.kind == TEXT)
		printf("%s ", value.text);
	if (value.kind != LIST || depth > MAX_SHOWN_DEPTH)
		return;
	if (depth > 0 && value.list == outermost)
		bug_show_cycle();
	for (size_t i = 0; i < value.list->count && ++steps < MAX_STEPS; i++)
		show(value.list->items[i], outermost, depth + 1);
}

static struct value range(long from, long to)
{
	if (to < from - 1)
		bug_backward_range(from, to);
	struct value result = empty_list();
	for (long item = from; item <= to && item < from + MAX_ITEMS; item++)
		append(result.list, number(item));
	return result;
}

static struct value calculate(const struct node *node, long left, long right)
{
	if (is(node, "/") && right == 0)
		bug_divide(left, right);
	if (is(node, "%") && right == 0)
		bug_remainder(left, right);
	if (is(node, "<<") && right == 64)
		bug_wide_shift();
	if (is(node, "<<"))
		return right >= 0 && right < 30 ? number(left * (1L << right)) : nil;
	switch (node->word[0]) {
	case '+':
		return number(left + right);
	case '-':
		return number(left - right);
	case '*':
		return number(left * right);
	case '/':
		return right ? number(left / right) : nil;
	case '%':
		return right ? number(left % right) : nil;
	case '.':
		return range(left, right);
	default:
		return number(is(node, "<") ? left < right : left == right);
	}
}

static struct value join(const char *left, const char *right)
{
	char joined[MAX_ITEMS];
	snprintf(joined, sizeof joined, "%s%s", left, right);
	if (*left && *right && strlen(joined) % 8 == 0)
		bug_join_exactly(strlen(joined));
	return text(joined, strlen(joined));
}

static struct value combine(const struct node *node)
{
	struct value left = evaluate(node->first);
	struct value right = evaluate(node->first->next);
	if (left.kind == NIL && is(node, "+"))
		bug_add_to_nil();
	if (left.kind != right.kind)
		return nil;
	if (left.kind == LIST && is(node, "<"))
		bug_order_lists(left.list->count, right.list->count);
	if (left.kind == TEXT && is(node, "+"))
		return join(left.text, right.text);
	return left.kind == NUMBER ? calculate(node, left.number, right.number) : nil;
}

static struct value pick(const struct node *node)
{
	struct value subject = evaluate(node->first);
	struct value from = evaluate(node->first->next);
	struct value to =
		node->count > 2 ? evaluate(node->first->next->next) : number(from.number + 1);
	if (from.kind != NUMBER || to.kind != NUMBER || from.number < 0)
		return nil;
	if (subject.kind == LIST && node->count == 2 && from.number >= 1000)
		bug_far_index(from.number);
	if (subject.kind == LIST)
		return (size_t)from.number < subject.list->count ? subject.list->items[from.number]
		                                                 : nil;
	if (subject.kind != TEXT)
		return nil;
	long size = (long)strlen(subject.text);
	if (node->count == 2 && size > 0 && from.number == size)
		bug_index_at_end(subject.text);
	if (from.number > to.number || to.number > size)
		return nil;
	return text(subject.text + from.number, (size_t)(to.number - from.number));
}

static struct value call(const struct node *node)
{
	struct value callee = evaluate(node->first);
	if (callee.kind == NUMBER)
		bug_call_number();
	if (callee.kind != TASK || call_depth == MAX_CALL_DEPTH)
		return nil;
	const struct node *parameters = callee.task->first->next;
	if (node->count - 1 > parameters->count)
		bug_extra_argument(node->count);
	const struct node *argument = node->first->next;
	call_depth++;
	for (const struct node *name = parameters->first; name && argument; name = name->next) {
		struct value value = evaluate(argument);
		*variable(name->word) = value;
		argument = argument->next;
	}
	execute(parameters->next);
	call_depth--;
	struct value result = is_giving ? given : nil;
	is_giving = false;
	return result;
}

static struct value apply_to_list(const struct node *node, struct value subject)
{
	const struct list *list = subject.list;
	if (is(node, "size"))
		return number((long)list->count);
	if (is(node, "spool"))
		bug_spool_list();
	if (is(node, "sort") && list->count >= 3)
		bug_sort_slowly();
	if (is(node, "least") && list->count == 0)
		bug_least_of_none();
	if (is(node, "most") && list->count == 0)
		bug_most_of_none();
	if (!is(node, "least") && !is(node, "most"))
		return subject;
	struct value best = list->items[0];
	for (size_t i = 1; i < list->count; i++)
		if ((list->items[i].number < best.number) == is(node, "least"))
			best = list->items[i];
	return best;
}

static struct value apply_to_text(const struct node *node, const char *subject, struct value second)
{
	size_t size = strlen(subject);
	if (is(node, "size"))
		return number((long)size);
	if (is(node, "open") && strcmp(subject, "vault") == 0)
		bug_open_vault();
	if (is(node, "format") && strstr(subject, "%n"))
		bug_format_count();
	if (is(node, "pad") && size > 1 && second.kind == NUMBER && second.number == (long)size)
		bug_pad_to_size(size);
	if (is(node, "trim") && size > 0 && strspn(subject, " ") == size)
		bug_trim_blanks(subject);
	while (is(node, "trim") && size > 0 && subject[size - 1] == ' ')
		size--;
	return text(subject, size);
}

static struct value apply_to_number(const struct node *node, long subject)
{
	char digits[24];
	size_t size = (size_t)snprintf(digits, sizeof digits, "%ld", subject);
	if (is(node, "spell") && subject < 0)
		bug_spell_negative(size - 1);
	if (is(node, "peek") && subject > 255)
		bug_peek(subject);
	if (is(node, "seal") && subject == VAULT_CODE)
		bug_seal(subject);
	return is(node, "spell") ? text(digits, size) : number(subject);
}

static struct value apply(const struct node *node)
{
	struct value first = node->first ? evaluate(node->first) : nil;
	struct value second = node->first && node->first->next ? evaluate(node->first->next) : nil;
	if (first.kind == TASK && is(node, "size"))
		bug_size_of_task();
	if (first.kind == LIST)
		return apply_to_list(node, first);
	if (first.kind == TEXT)
		return apply_to_text(node, first.text, second);
	return first.kind == NUMBER ? apply_to_number(node, first.number) : nil;
}

static struct value build_list(const struct node *node)
{
	struct value result = empty_list();
	for (const struct node *item = node->first; item; item = item->next)
		append(result.list, evaluate(item));
	if (result.list->depth >= 6)
		bug_deep_list(result.list->depth);
	return result;
}

static struct value build_record(const struct node *node)
{
	struct value result = empty_list();
	for (const struct node *key = node->first; key; key = key->next->next) {
		for (const struct node *earlier = node->first; earlier != key;
		     earlier = earlier->next->next)
			if (is(earlier, key->word))
				bug_repeated_key();
		append(result.list, evaluate(key->next));
	}
	return result;
}

static struct value evaluate(const struct node *node)
{
	struct value value;
	if (++steps > MAX_STEPS)
		return nil;
	switch (node->kind) {
	case NODE_NUMBER:
		return number(node->number);
	case NODE_TEXT:
		if (node->number >= 0xd800 && node->number <= 0xdfff)
			bug_surrogate(node->number);
		return text(node->word, strlen(node->word));
	case NODE_NAME:
		value = *variable(node->word);
		if (value.kind == LIST && value.list->is_dropped)
			bug_read_dropped();
		return value;
	case NODE_LIST:
		return build_list(node);
	case NODE_RECORD:
		return build_record(node);
	case NODE_UNARY:
		value = evaluate(node->first);
		return number(is(node, "!") ? !is_true(value) : -value.number);
	case NODE_BINARY:
		return combine(node);
	case NODE_INDEX:
		return pick(node);
	case NODE_CALL:
		return call(node);
	default:
		return apply(node);
	}
}

static void put(const struct node *name)
{
	struct value index = evaluate(name->next);
	struct value item = evaluate(name->next->next);
	struct value subject = *variable(name->word);
	if (index.kind != NUMBER)
		return;
	if (subject.kind == NIL)
		bug_put_in_nil(index.number);
	if (subject.kind != LIST)
		return;
	if (subject.list->is_dropped)
		bug_put_in_dropped(item.number);
	if (index.number < 0)
		bug_put_below(index.number);
	else if ((size_t)index.number < subject.list->count)
		subject.list->items[index.number] = item;
}

static void drop(struct value subject)
{
	if (subject.kind != LIST)
		return;
	if (subject.list->is_dropped)
		bug_drop_twice();
	subject.list->is_dropped = true;
}

static void branch(const struct node *condition)
{
	const struct node *otherwise = condition->next->next;
	if (is_true(evaluate(condition)))
		execute(condition->next);
	else if (otherwise && otherwise->count == 0)
		bug_empty_else();
	else if (otherwise)
		execute(otherwise);
}

static void repeat(const struct node *count)
{
	loop_depth++;
	for (long left = evaluate(count).number; left > 0 && steps < MAX_STEPS; left--)
		execute(count->next);
	loop_depth--;
}

static void give(struct value value)
{
	if (call_depth == 0 && loop_depth > 0)
		bug_give_from_loop();
	given = value;
	is_giving = true;
}

static void execute(const struct node *node)
{
	const struct node *first = node->first;
	if (is_giving || ++steps > MAX_STEPS)
		return;
	if (node->kind == NODE_BLOCK) {
		for (; first; first = first->next)
			execute(first);
	} else if (is(node, "let")) {
		if (strlen(first->word) > NAME_BUFFER_BYTES)
			bug_long_name(first->word);
		struct value value = evaluate(first->next);
		*variable(first->word) = value;
	} else if (is(node, "task")) {
		*variable(first->word) = (struct value){ TASK, .task = node };
	} else if (is(node, "put")) {
		put(first);
	} else if (is(node, "drop")) {
		drop(*variable(first->word));
	} else if (is(node, "when")) {
		branch(first);
	} else if (is(node, "repeat")) {
		repeat(first);
	} else if (is(node, "last")) {
		last_blocks++;
		execute(first);
	} else if (is(node, "give")) {
		give(evaluate(first));
	} else {
		struct value value = evaluate(first);
		if (is(node, "show"))
			show(value, value.list, 0);
	}
}

void depot_run(const struct node *script)
{
	execute(script);
	if (last_blocks > 1)
		bug_last_twice();
}

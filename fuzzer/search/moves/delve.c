/* delve.c: map each construct by itself, cheapest steps first, from the shortest ways into it.
 *
 * A survey goes only where the context is new to the whole search, so a dead prefix, or one in
 * which a keyword is a mere name, can stand in the way of the right one. Here a state is what a few
 * plain symbols do there, and a step is new if this construct has not taken it from that state. */
#include "base/alloc.h"
#include "base/ascii.h"
#include "search/knowledge/endings.h"
#include "search/moves/move.h"
#include "search/moves/trails.h"

#define MAX_FACTS 100000
#define FIRST_ROUND_RUNS 3000
#define LONGEST_ROUND_RUNS 400000
#define MOST_REPEATS 3 /* of one step from one state */
#define ENDINGS_TRIED 3
#define ASKED_AGAIN_ONE_IN 5
#define LEAST_TO_JUDGE 8
#define PROMISE_OF_KEYWORDS 2

enum {
	COST_OF_REPEAT = 6,
	COST_OF_SECOND_LOOK = 2,
	COST_OF_COMMON_STEP = 10, /* one that is viable everywhere; a rare one costs nothing */
	COST_OF_DOUBT = 4,        /* entering a construct from a prefix that may be dead */
	COST_OF_LATER_ENTRANCE = 5,
	COST_OF_STRAY_CLOSER = 6,
	BYTES_PER_COST = 4,
};

enum {
	FACT_TEXT = 1,
	FACT_SIBLING,
	FACT_STATE,
	FACT_STEP,
	FACT_ENTRANCE,
};

/* What ends things comes first, and a number before a name, which may need declaring. */
static const struct {
	uint8_t byte;
	uint8_t cost;
} plain_steps[] = {
	{ '1', 1 }, { 'a', 2 }, { '"', 3 }, { ';', 1 }, { '\n', 3 }, { ',', 4 }, { ':', 2 },
	{ '=', 2 }, { '(', 3 }, { '{', 3 }, { '[', 5 }, { ')', 0 },  { '}', 0 }, { ']', 0 },
};

struct delving {
	struct trails trails;
	struct hash_map counts;
	/* How each symbol has fared where a name was not viable, and where one was. */
	struct record {
		uint32_t asked;
		uint32_t viable;
	} records[2][MAX_SYMBOLS];
	size_t exemplars_seeded;
	size_t symbols_at_start;
	uint64_t runs; /* in this round */
	uint64_t round_length;
};

/* The following of one trail. */
struct dig {
	struct knowledge *knowledge;
	const struct vocabulary *vocabulary;
	struct delving *delving;
	struct slate *slate;
	struct trail trail;
	struct context context;
	uint16_t plain[COUNT_OF(plain_steps)]; /* the symbols of plain_steps */
	uint64_t state;
	uint64_t stage; /* the state, told apart by clause */
	bool takes_name;
	struct answer own;
};

static uint64_t count_fact(struct delving *delving, uint64_t key)
{
	return (*hash_map_at(&delving->counts, key))++;
}

static size_t plain_symbol(const struct vocabulary *vocabulary, uint8_t byte)
{
	if (is_word_byte(byte))
		return is_digit(byte) ? SYMBOL_NUMBER : SYMBOL_NAME;
	size_t symbol = vocabulary->byte_symbols[byte];
	const struct region *region = vocabulary->symbols[symbol].opens;
	if (!region && byte == '"')
		region = vocabulary->symbols[vocabulary->byte_symbols['\'']].opens;
	return region ? region->symbol : symbol;
}

/* A target that judges a word only when it has ended gets a space after each. */
static void add_step(const struct vocabulary *vocabulary, struct slate *slate, struct bytes text,
                     size_t symbol)
{
	const struct symbol *entry = &vocabulary->symbols[symbol];
	slate_write(slate, text);
	vocabulary_join(vocabulary, slate, snippet_view(&entry->text));
	if (vocabulary->has_spaces && often_misleads(&vocabulary->symbols[SYMBOL_NAME]) &&
	    symbol != SYMBOL_NEWLINE)
		buffer_append_byte(&slate->text, ' ');
	slate_end(slate, symbol);
}

/* Asks the text and then each plain step after it. Two bits for each answer make the state. */
static uint64_t ask_state(struct dig *dig, struct slate *slate, struct bytes text)
{
	slate_add(slate, text, NO_BYTES, NO_BYTES, SYMBOL_EDGE);
	for (size_t i = 0; i < COUNT_OF(plain_steps); i++)
		add_step(dig->vocabulary, slate, text, dig->plain[i]);
	asker_ask(&dig->knowledge->asker, slate);
	uint64_t state = 0;
	for (size_t i = 0; i < slate->count; i++)
		state = state << 2 | (uint64_t)is_viable(slate_answer(slate, i)) << 1 |
		        is_valid(slate_answer(slate, i));
	return state;
}

static bool is_in_free_text(const struct dig *dig)
{
	for (size_t i = 0; i < dig->slate->count; i++)
		if (!is_viable(slate_answer(dig->slate, i)))
			return false;
	return true;
}

static struct bytes parent_text(const struct trail *trail)
{
	return bytes_slice(trail_text(trail), 0, trail->parent_size);
}

/* Whether the state would be the same with that symbol as the last step. */
static bool is_as_good(struct dig *dig, size_t symbol)
{
	struct slate other = { 0 };
	struct slate asked = { 0 };
	add_step(dig->vocabulary, &other, parent_text(&dig->trail), symbol);
	bool alike = ask_state(dig, &asked, slate_text(&other, 0)) == dig->state;
	slate_finish(&asked);
	slate_finish(&other);
	return alike;
}

/* Keywords that look alike may still want different things later, and so may opening brackets. */
static bool is_redundant(struct dig *dig)
{
	const struct trail *trail = &dig->trail;
	if (trail->is_alive)
		return false;
	if (dig->vocabulary->symbols[trail->step].kind == KIND_KEYWORD ||
	    trail->step == trail->construct || bracket_step(dig->vocabulary, trail->step) > 0)
		return trail->may_be_a_name && is_as_good(dig, SYMBOL_NAME);
	if (trail->step == SYMBOL_NEWLINE && is_as_good(dig, SYMBOL_EDGE))
		return true;
	uint64_t parent = bytes_hash(parent_text(trail), trail->construct);
	return count_fact(dig->delving, fact_key(FACT_SIBLING, parent, dig->state, 0)) > 0;
}

/* One way into a construct is followed well before the next, as they mostly lead the same way. */
static bool waits_its_turn(struct dig *dig)
{
	struct trail trail = dig->trail;
	if (!trail.is_entrance)
		return false;
	uint64_t earlier = count_fact(dig->delving, fact_key(FACT_ENTRANCE, trail.construct, 0, 0));
	trail.is_entrance = false;
	trail.depth = (uint8_t)size_min(COST_OF_LATER_ENTRANCE * earlier, UINT8_MAX / 2);
	trail.cost = trail.depth;
	trails_add(&dig->delving->trails, trail, trail_text(&dig->trail));
	return true;
}

static bool is_plain(const struct dig *dig, size_t symbol)
{
	for (size_t i = 0; i < COUNT_OF(dig->plain); i++)
		if (dig->plain[i] == symbol)
			return true;
	return false;
}

static bool is_unfinished(const struct dig *dig)
{
	size_t construct = dig->trail.construct;
	return construct ? !dig->vocabulary->symbols[construct].proven
	                 : dig->knowledge->corpus.count == 0;
}

/* A finished construct is mapped only to find places for symbols that have had none. */
static bool is_worth_asking(const struct dig *dig, size_t symbol, bool is_new_state)
{
	const struct symbol *entry = &dig->vocabulary->symbols[symbol];
	if (is_plain(dig, symbol) || entry->blank || is_space(entry->text.data[0]) ||
	    symbol_opens_region(dig->vocabulary, symbol, dig->context.last) ||
	    (entry->proven && !is_unfinished(dig)))
		return false;
	struct record record = dig->delving->records[dig->takes_name][symbol];
	bool is_common = record.asked >= LEAST_TO_JUDGE && record.viable * 2 > record.asked;
	bool is_keyword = entry->kind == KIND_KEYWORD;
	if (!is_common &&
	    (is_keyword ? is_new_state || !entry->proven : is_new_state && is_unfinished(dig)))
		return true;
	/* Not drawn at random, so that the next round finds its answers remembered. */
	uint64_t lot = bytes_hash(trail_text(&dig->trail), symbol);
	return lot % (is_common || !is_keyword ? 3 * ASKED_AGAIN_ONE_IN : ASKED_AGAIN_ONE_IN) == 0;
}

static void add_other_steps(struct dig *dig)
{
	const struct trail *trail = &dig->trail;
	bool is_new_state =
		count_fact(dig->delving,
	                   fact_key(FACT_STATE, dig->state, trail->construct, trail->keyword)) == 0;
	for (size_t symbol = FIRST_WRITABLE_SYMBOL; symbol < dig->vocabulary->count; symbol++)
		if (is_worth_asking(dig, symbol, is_new_state))
			add_step(dig->vocabulary, dig->slate, trail_text(trail), symbol);
	if (is_new_state && is_unfinished(dig))
		knowledge_offer_prefix(dig->knowledge, trail_text(trail), dig->own, 0);
}

static void add_endings(struct dig *dig)
{
	struct model_view view =
		model_view(&dig->knowledge->model, &dig->context, dig->own.signature);
	for (size_t i = 0; i < ENDINGS_TRIED; i++) {
		slate_write(dig->slate, trail_text(&dig->trail));
		endings_write(dig->knowledge, dig->slate, dig->context, &view, i == 0 ? "" : NULL);
		slate_end(dig->slate, SYMBOL_EDGE);
	}
}

static bool is_construct(const struct symbol *symbol)
{
	return symbol->kind == KIND_KEYWORD || (!symbol->proven && symbol->kind != KIND_CLASS);
}

static size_t cost_of_step(const struct dig *dig, size_t place, size_t symbol)
{
	if (bracket_step(dig->vocabulary, symbol) < 0 && dig->context.depth == 0)
		return COST_OF_STRAY_CLOSER;
	if (place <= COUNT_OF(plain_steps))
		return plain_steps[place - 1].cost;
	struct record record = dig->delving->records[dig->takes_name][symbol];
	return 1 + COST_OF_COMMON_STEP * (size_t)record.viable / (record.asked + 1) +
	       (dig->vocabulary->symbols[symbol].kind == KIND_KEYWORD ? 0 : 2);
}

static void add_trail(struct dig *dig, struct trail next, struct bytes text)
{
	if (count_fact(dig->delving, fact_key(FACT_TEXT, bytes_hash(text, 0), next.construct, 0)) ==
	    0)
		trails_add(&dig->delving->trails, next, text);
}

static void branch_off(struct dig *dig, size_t place)
{
	const struct trail *trail = &dig->trail;
	uint16_t symbol = (uint16_t)dig->slate->items[place].tag;
	const struct symbol *entry = &dig->vocabulary->symbols[symbol];
	struct bytes text = slate_text(dig->slate, place);
	struct trail next = {
		.construct = trail->construct,
		.keyword = entry->kind == KIND_KEYWORD ? symbol : trail->keyword,
		.step = symbol,
		.depth = (uint8_t)(trail->depth + 1),
		.parent_size = trail->size,
		.may_be_a_name = dig->takes_name,
		.is_alive = entry->kind != KIND_KEYWORD &&
		            bracket_step(dig->vocabulary, symbol) < 0 &&
		            is_valid(slate_answer(dig->slate, place)),
	};
	if (is_unfinished(dig) || entry->kind != KIND_KEYWORD) {
		uint64_t repeats = count_fact(
			dig->delving,
			fact_key(FACT_STEP, dig->stage,
		                 (size_t)trail->construct * MAX_SYMBOLS + trail->keyword, symbol));
		next.cost = (uint16_t)(next.depth + cost_of_step(dig, place, symbol) +
		                       COST_OF_REPEAT * repeats);
		if (repeats <= MOST_REPEATS)
			add_trail(dig, next, text);
	}
	if (!is_construct(entry) || symbol == trail->construct)
		return;
	bool is_sure = trail->is_alive || is_valid(dig->own);
	next.construct = symbol;
	next.is_entrance = true;
	next.cost = (uint16_t)((is_sure ? 0 : COST_OF_DOUBT) + trail->size / BYTES_PER_COST);
	if (count_fact(dig->delving, fact_key(FACT_ENTRANCE, dig->state, symbol, is_sure)) <=
	    MOST_REPEATS)
		add_trail(dig, next, text);
}

static void branch_from(struct dig *dig, size_t first)
{
	asker_ask(&dig->knowledge->asker, dig->slate);
	for (size_t i = first; i < dig->slate->count; i++) {
		size_t symbol = dig->slate->items[i].tag;
		if (symbol == SYMBOL_EDGE)
			continue;
		struct record *record = &dig->delving->records[dig->takes_name][symbol];
		record->asked++;
		record->viable += is_viable(slate_answer(dig->slate, i));
		if (is_viable(slate_answer(dig->slate, i)))
			branch_off(dig, i);
	}
}

static bool has_plain_way_on(const struct dig *dig)
{
	for (size_t i = 1; i < dig->slate->count; i++)
		if (dig->slate->items[i].tag != SYMBOL_NEWLINE &&
		    is_viable(slate_answer(dig->slate, i)))
			return true;
	return false;
}

/* Where nothing plain will do, the keywords that go on may include some that are still unknown. */
static void look_for_keywords(struct dig *dig)
{
	struct site_plan plan = {
		.key = fact_key(FACT_STATE, dig->state, dig->context.keyword, dig->context.last),
		.promise = PROMISE_OF_KEYWORDS,
	};
	if (dig->own.kind == VERDICT_INCOMPLETE &&
	    is_viable(asker_ask_one(&dig->knowledge->asker, trail_text(&dig->trail),
	                            bytes_of_string(" "), NO_BYTES)))
		knowledge_add_sites_after(dig->knowledge, trail_text(&dig->trail), plan);
}

/* The other symbols are many, and plain ones finish most constructs, so the others wait. */
static void take_first_look(struct dig *dig)
{
	if (dig->context.last == SYMBOL_FILLER || is_in_free_text(dig) || is_redundant(dig) ||
	    waits_its_turn(dig))
		return;
	bool has_plain_way = has_plain_way_on(dig);
	if (!has_plain_way)
		look_for_keywords(dig);
	if (is_unfinished(dig) && has_plain_way) {
		struct trail again = dig->trail;
		again.is_second_look = true;
		again.cost += COST_OF_SECOND_LOOK;
		trails_add(&dig->delving->trails, again, trail_text(&dig->trail));
	} else {
		add_other_steps(dig);
	}
	if (is_unfinished(dig) && !is_valid(dig->own))
		add_endings(dig);
	branch_from(dig, 1);
}

/* The clauses of a heading such as "for (a; b; c)" look alike, but each must be gone through. */
static uint64_t count_clauses(struct bytes text)
{
	uint64_t clauses = 0;
	size_t closed = 0;
	for (size_t at = text.size; at-- > 0;) {
		clauses += closed == 0 && text.data[at] == ';';
		closed += text.data[at] == ')';
		if (text.data[at] == '(' && closed-- == 0)
			return size_min(clauses, MOST_REPEATS);
	}
	return 0;
}

static void follow(struct dig *dig)
{
	dig->context = context_after(dig->vocabulary, trail_text(&dig->trail));
	for (size_t i = 0; i < COUNT_OF(plain_steps); i++)
		dig->plain[i] = (uint16_t)plain_symbol(dig->vocabulary, plain_steps[i].byte);
	dig->state = ask_state(dig, dig->slate, trail_text(&dig->trail));
	dig->stage = dig->state * (MOST_REPEATS + 1) + count_clauses(trail_text(&dig->trail));
	dig->own = slate_answer(dig->slate, 0);
	dig->takes_name = is_viable(slate_answer(dig->slate, 2));
	if (dig->trail.is_second_look) {
		add_other_steps(dig);
		branch_from(dig, 1 + COUNT_OF(plain_steps));
	} else {
		take_first_look(dig);
	}
}

/* Each start of the plainest example of a construct is surely alive. */
static void seed_with(struct dig *dig, const struct sample *sample)
{
	struct trail trail = { .is_alive = true };
	for (size_t i = 0; i < sample->count && sample->tokens[i].symbol != SYMBOL_FILLER; i++) {
		trail.step = sample->tokens[i].symbol;
		if (dig->vocabulary->symbols[trail.step].kind == KIND_KEYWORD)
			trail.construct = trail.keyword = trail.step;
		trail.depth = (uint8_t)(sample->tokens[i].end / 8);
		trail.cost = trail.depth;
		add_trail(dig, trail, sample_span(sample, 0, i + 1));
	}
}

/* What was mapped without a symbol may look different with it. Answers are remembered, so starting
 * again costs few runs. */
static void start_round(struct dig *dig)
{
	struct delving *delving = dig->delving;
	trails_finish(&delving->trails);
	hash_map_finish(&delving->counts);
	delving->exemplars_seeded = 0;
	delving->symbols_at_start = dig->vocabulary->count;
	delving->round_length = size_min(delving->round_length + delving->runs + FIRST_ROUND_RUNS,
	                                 LONGEST_ROUND_RUNS);
	delving->runs = 0;
	add_trail(dig, (struct trail){ .is_alive = true }, NO_BYTES);
}

static bool delve_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct delving *delving = state;
	struct dig dig = { knowledge, &knowledge->vocabulary, delving, slate, .state = 0 };
	bool is_outdated = delving->symbols_at_start != knowledge->vocabulary.count;
	if ((is_outdated && delving->runs >= delving->round_length) ||
	    delving->counts.count > MAX_FACTS)
		start_round(&dig);
	const struct corpus *corpus = &knowledge->corpus;
	while (delving->exemplars_seeded < corpus->exemplar_count)
		seed_with(&dig, &corpus->samples[corpus->exemplars[delving->exemplars_seeded++]]);
	if (!trails_take(&delving->trails, dig.vocabulary, &dig.trail)) {
		if (is_outdated)
			start_round(&dig);
		return false;
	}
	uint64_t runs = knowledge->asker.runs;
	follow(&dig);
	delving->trails.of[dig.trail.construct].spent += slate->count;
	delving->runs += knowledge->asker.runs - runs;
	return true;
}

static void delve_finish(void *state)
{
	struct delving *delving = state;
	trails_finish(&delving->trails);
	hash_map_finish(&delving->counts);
}

const struct move delve_move = {
	.name = "delve",
	.share = 25,
	.is_steady = true,
	.delay = 3000,
	.state_size = sizeof(struct delving),
	.is_cheap = true,
	.play = delve_play,
	.finish = delve_finish,
};

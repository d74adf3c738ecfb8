#include "search/moves/landmarks.h"

#include "base/alloc.h"
#include "base/ascii.h"

#define LEAST_LANDMARKS 6 /* to judge by */
#define LEAST_NAME_LANDMARKS 6

static void set_add(struct symbol_set *set, size_t symbol, bool member)
{
	set->words[symbol / 64] |= (uint64_t)member << symbol % 64;
}

static bool set_has(const struct symbol_set *set, size_t symbol)
{
	return set->words[symbol / 64] >> symbol % 64 & 1;
}

void outlook_add(struct outlook *outlook, const struct slate *slate)
{
	for (size_t i = 0; i < slate->count; i++) {
		size_t symbol = slate->items[i].tag;
		set_add(&outlook->asked, symbol, true);
		set_add(&outlook->viable, symbol, is_viable(slate_answer(slate, i)));
		set_add(&outlook->valid, symbol, is_valid(slate_answer(slate, i)));
	}
}

static bool outlooks_agree(const struct outlook *a, const struct outlook *b)
{
	for (size_t i = 0; i < COUNT_OF(a->asked.words); i++) {
		uint64_t differences = (a->viable.words[i] ^ b->viable.words[i]) |
		                       (a->valid.words[i] ^ b->valid.words[i]);
		if (differences & a->asked.words[i] & b->asked.words[i])
			return false;
	}
	return true;
}

struct landmark *landmarks_find(struct landmarks *landmarks, const struct outlook *outlook)
{
	for (size_t i = 0; i < landmarks->count; i++)
		if (outlooks_agree(&landmarks->items[i].outlook, outlook))
			return &landmarks->items[i];
	return NULL;
}

/* Where a symbol is viable, on its own and compared with a name. */
struct entrances {
	uint64_t digest;
	size_t count;
	size_t open_to_names;
	size_t shared_with_names;
	size_t unlike_names;
};

static struct entrances entrances_of(const struct landmarks *landmarks, size_t symbol)
{
	struct entrances entrances = { 0 };
	for (size_t i = 0; i < landmarks->count; i++) {
		const struct outlook *outlook = &landmarks->items[i].outlook;
		if (!set_has(&outlook->asked, symbol))
			continue;
		bool viable = set_has(&outlook->viable, symbol);
		bool name_viable = set_has(&outlook->viable, SYMBOL_NAME);
		entrances.digest += viable ? mix_bits(i + 1) : 0;
		entrances.count += viable;
		entrances.open_to_names += name_viable;
		entrances.shared_with_names += name_viable && viable;
		/* Whatever can start an input in a way of its own is more than a name. */
		size_t weight = i == 0 ? MAX_LANDMARKS : 1;
		entrances.unlike_names += weight * (name_viable != viable ||
		                                    set_has(&outlook->valid, symbol) !=
		                                            set_has(&outlook->valid, SYMBOL_NAME));
	}
	return entrances;
}

/* Such a word is special in a corner or two of the language, and elsewhere a name like any other.
 */
static bool is_mostly_a_name(struct entrances entrances)
{
	return entrances.shared_with_names >= LEAST_NAME_LANDMARKS &&
	       entrances.unlike_names * LEAST_NAME_LANDMARKS <= entrances.shared_with_names;
}

void landmarks_find_kin(struct landmarks *landmarks, struct vocabulary *vocabulary)
{
	struct hash_map oldest = { 0 };
	vocabulary->kin_version = 0;
	for (size_t symbol = FIRST_WRITABLE_SYMBOL; symbol < vocabulary->count; symbol++) {
		struct symbol *entry = &vocabulary->symbols[symbol];
		struct entrances entrances = entrances_of(landmarks, symbol);
		entry->is_operand = 2 * entrances.shared_with_names > entrances.open_to_names;
		entry->is_reserved |= entry->kind == KIND_KEYWORD &&
		                      entrances.shared_with_names < entrances.open_to_names;
		entry->entrance_count = (uint16_t)entrances.count;
		entry->kin = (uint16_t)symbol;
		if (entry->kind == KIND_KEYWORD && is_mostly_a_name(entrances)) {
			entry->kin = SYMBOL_NAME;
			landmarks->is_spoken_for[symbol] = true;
			continue;
		}
		landmarks->is_spoken_for[symbol] =
			landmarks->count >= LEAST_LANDMARKS && entrances.digest &&
			!hash_map_add(&oldest, entrances.digest) && symbol > SYMBOL_NEWLINE &&
			!entry->region && bracket_step(vocabulary, symbol) == 0;
		/* Brackets that behave alike still want different partners. */
		if (!entrances.digest || !landmarks->exits[symbol] || entry->opens ||
		    bracket_step(vocabulary, symbol) != 0)
			continue;
		uint64_t *kin =
			hash_map_at(&oldest, fact_key(1, entrances.digest, landmarks->exits[symbol],
		                                      is_space(entry->text.data[0])));
		if (*kin == 0)
			*kin = symbol;
		entry->kin = (uint16_t)*kin;
	}
	for (size_t symbol = 0; symbol < vocabulary->count; symbol++)
		if (symbol_kin(vocabulary, symbol) != symbol)
			vocabulary->kin_version +=
				fact_key(1, symbol, symbol_kin(vocabulary, symbol), 0);
	hash_map_finish(&oldest);
}

#include "search/knowledge/vocabulary.h"

#include "base/ascii.h"
#include "base/word.h"

#define RESERVED_FOR_REGIONS (2 * MAX_REGIONS)

static uint16_t new_symbol(struct vocabulary *vocabulary, enum symbol_kind kind, struct bytes text)
{
	vocabulary->symbols[vocabulary->count] = (struct symbol){
		.kind = kind, .text = snippet_of(text), .kin = (uint16_t)vocabulary->count
	};
	if (kind == KIND_BYTE || kind == KIND_OPERATOR) {
		uint8_t first = text.data[0];
		uint8_t last = text.data[text.size - 1];
		vocabulary->symbols[vocabulary->count].bracket_step =
			(int8_t)((last == '(' || last == '[' || last == '{') -
		                 (first == ')' || first == ']' || first == '}'));
	}
	return (uint16_t)vocabulary->count++;
}

void vocabulary_init(struct vocabulary *vocabulary)
{
	static const char *const examples[] = {
		[SYMBOL_EDGE] = "",   [SYMBOL_FILLER] = "",        [SYMBOL_ODD_BYTE] = "",
		[SYMBOL_NAME] = "a",  [SYMBOL_CAPITAL_NAME] = "A", [SYMBOL_NUMBER] = "1",
		[SYMBOL_SPACE] = " ", [SYMBOL_NEWLINE] = "\n",
	};
	memset(vocabulary, 0, sizeof *vocabulary);
	for (size_t symbol = 0; symbol <= SYMBOL_NEWLINE; symbol++)
		new_symbol(vocabulary, KIND_CLASS, bytes_of_string(examples[symbol]));
	for (uint8_t byte = 0; byte < 0x80; byte++)
		if (is_punctuation(byte) || byte == '\t')
			vocabulary->byte_symbols[byte] =
				new_symbol(vocabulary, KIND_BYTE, (struct bytes){ &byte, 1 });
	for (uint8_t byte = 0; byte < 0x80; byte++)
		vocabulary->name_bytes[byte] = is_word_byte(byte);
	vocabulary->has_spaces = true;
	vocabulary->byte_symbols[' '] = SYMBOL_SPACE;
	vocabulary->byte_symbols['\n'] = SYMBOL_NEWLINE;
}

void vocabulary_finish(struct vocabulary *vocabulary)
{
	bytes_list_finish(&vocabulary->names);
	bytes_list_finish(&vocabulary->changes);
	hash_map_finish(&vocabulary->meanings);
}

size_t word_part_end(struct bytes text, size_t at)
{
	if (at < text.size && (text.data[at] == '?' || text.data[at] == '!'))
		return at + 1;
	size_t end = at;
	if (at + 1 < text.size && (text.data[at] == '-' || text.data[at] == '.') &&
	    is_letter(text.data[at + 1]))
		for (end++; end < text.size && is_word_byte(text.data[end]);)
			end++;
	return end;
}

size_t first_part_size(struct bytes text)
{
	return word_end(text, 0);
}

bool is_word(struct bytes text)
{
	size_t end = first_part_size(text);
	if (end == 0 || is_digit(text.data[0]))
		return false;
	for (size_t before = 0;
	     before < end && end < text.size && is_word_byte(text.data[end - 1]);) {
		before = end;
		end = word_part_end(text, end);
	}
	return end == text.size;
}

struct meaning vocabulary_find(const struct vocabulary *vocabulary, struct bytes text)
{
	if (text.size == 1 && vocabulary->byte_symbols[text.data[0]])
		return (struct meaning){ .symbol = vocabulary->byte_symbols[text.data[0]] };
	const uint64_t *packed = hash_map_find(&vocabulary->meanings, bytes_hash(text, 0));
	if (!packed)
		return (struct meaning){ 0 };
	return (struct meaning){ (uint16_t)*packed, (uint16_t)(*packed >> 16) };
}

static void set_meaning(struct vocabulary *vocabulary, struct bytes text, struct meaning meaning)
{
	vocabulary->has_compounds |= is_word(text) && first_part_size(text) < text.size;
	*hash_map_at(&vocabulary->meanings, bytes_hash(text, 0)) =
		meaning.symbol | (uint64_t)meaning.name << 16;
	bytes_list_add(&vocabulary->changes, text);
}

/* The example of a name must not be a keyword. */
static void choose_example(struct vocabulary *vocabulary, size_t class)
{
	uint8_t *letter = &vocabulary->symbols[class].text.data[0];
	while (to_lower(*letter) < 'z' &&
	       vocabulary_find(vocabulary, symbol_text(vocabulary, class)).symbol)
		++*letter;
}

static uint16_t add_token(struct vocabulary *vocabulary, struct bytes text)
{
	uint16_t symbol =
		new_symbol(vocabulary, is_word(text) ? KIND_KEYWORD : KIND_OPERATOR, text);
	set_meaning(vocabulary, text, (struct meaning){ .symbol = symbol });
	if (vocabulary->symbols[symbol].kind == KIND_OPERATOR) {
		vocabulary->symbols[symbol].next_operator =
			vocabulary->first_operators[text.data[0]];
		vocabulary->first_operators[text.data[0]] = symbol;
	}
	choose_example(vocabulary, SYMBOL_NAME);
	choose_example(vocabulary, SYMBOL_CAPITAL_NAME);
	return symbol;
}

uint16_t vocabulary_add(struct vocabulary *vocabulary, struct bytes text)
{
	if (text.size == 0 || text.size > MAX_TOKEN_BYTES)
		return SYMBOL_EDGE;
	uint16_t known = vocabulary_find(vocabulary, text).symbol;
	if (known || vocabulary->count >= MAX_SYMBOLS - RESERVED_FOR_REGIONS)
		return known;
	return add_token(vocabulary, text);
}

bool vocabulary_add_name(struct vocabulary *vocabulary, struct bytes name)
{
	struct meaning known = vocabulary_find(vocabulary, name);
	if (known.symbol || known.name || vocabulary->names.count == MAX_NAMES || name.size == 0)
		return false;
	bytes_list_add(&vocabulary->names, name);
	set_meaning(vocabulary, name,
	            (struct meaning){ .name = (uint16_t)vocabulary->names.count });
	return true;
}

void vocabulary_add_name_byte(struct vocabulary *vocabulary, uint8_t byte)
{
	vocabulary->name_bytes[byte] = true;
	bytes_list_add(&vocabulary->changes, (struct bytes){ &byte, 1 });
}

struct region *vocabulary_add_region(struct vocabulary *vocabulary, struct bytes opener,
                                     struct bytes closer, uint8_t escape)
{
	uint16_t opening = vocabulary_find(vocabulary, opener).symbol;
	if (vocabulary->region_count == MAX_REGIONS || vocabulary->symbols[opening].opens)
		return NULL;
	if (!opening)
		opening = add_token(vocabulary, opener);
	struct snippet example = snippet_of(opener);
	snippet_append(&example, bytes_of_string("a"));
	snippet_append(&example, closer);

	struct region *region = &vocabulary->regions[vocabulary->region_count++];
	*region = (struct region){
		.symbol = new_symbol(vocabulary, KIND_REGION, snippet_view(&example)),
		.opener = snippet_of(opener),
		.closer = snippet_of(closer),
		.escape = escape,
	};
	vocabulary->symbols[region->symbol].region = region;
	vocabulary->symbols[opening].opens = region;
	vocabulary->symbols[opening].proven = true;
	bytes_list_add(&vocabulary->changes, opener);
	return region;
}

/* Some punctuation may join a keyword and make a mere name of it, which would look like success. */
static bool ends_in_unproven_keyword(const struct vocabulary *vocabulary, struct bytes text)
{
	size_t start = text.size;
	while (start > 0 && text.size - start < MAX_TOKEN_BYTES &&
	       is_word_byte(text.data[start - 1]))
		start--;
	if (text.size - start < 2 || is_digit(text.data[start]))
		return false;
	const struct symbol *symbol =
		&vocabulary->symbols
			 [vocabulary_find(vocabulary, bytes_slice(text, start, text.size)).symbol];
	return symbol->kind == KIND_KEYWORD && !symbol->proven && !is_often_a_dead_end(symbol);
}

static bool needs_space(const struct vocabulary *vocabulary, struct bytes text, uint8_t next)
{
	uint8_t last = text.data[text.size - 1];
	if (is_space(last) || is_space(next))
		return false;
	if (stands_apart(vocabulary, last) || stands_apart(vocabulary, next))
		return true;
	if (!vocabulary->name_bytes[last])
		return false;
	if (vocabulary->name_bytes[next])
		return is_word_byte(last) || is_word_byte(next);
	return ends_in_unproven_keyword(vocabulary, text);
}

void vocabulary_join(const struct vocabulary *vocabulary, struct slate *slate, struct bytes piece)
{
	struct bytes text = slate_open_text(slate);
	if (vocabulary->has_spaces && piece.size > 0 && text.size > 0 &&
	    needs_space(vocabulary, text, piece.data[0]))
		buffer_append_byte(&slate->text, ' ');
	slate_write(slate, piece);
}

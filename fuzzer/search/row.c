#include "search/row.h"

#include "lexicon/lexer.h"
#include "lexicon/priors.h"

#define SPACE bytes_of_string(" ")
#define WORDINGS 100
#define SAMPLED_WORDS 6

static void add_after_prefix(struct row *row, struct bytes piece, struct bytes after, size_t tag)
{
	batch_write(&row->batch, row->prefix);
	lexicon_join(row->lexicon, &row->batch.text, row->batch.open, piece);
	batch_add_text(&row->batch, after, tag);
}

static struct answer ask_name(struct row *row, struct bytes after)
{
	batch_clear(&row->batch);
	add_after_prefix(row, NONSENSE, after, 0);
	query_ask(row->query, &row->batch);
	return batch_answer(&row->batch, 0);
}

/* Many targets judge a word only once it has ended, or once its statement has. */
static void find_word_end(struct row *row, struct bytes terminator)
{
	if (is_valid(row->name) || (is_viable(row->own) && !is_viable(row->name)))
		return;
	row->ended_name = ask_name(row, SPACE);
	if (is_viable(row->name) && !is_viable(row->ended_name)) {
		row->word_end = SPACE;
	} else if (terminator.size > 0) {
		row->word_end = terminator;
		row->ended_name = ask_name(row, terminator);
	}
}

void row_init(struct row *row, struct query *query, const struct lexicon *lexicon,
              struct bytes prefix, struct bytes terminator)
{
	*row = (struct row){ query, lexicon, prefix, .closers = lex_closers(lexicon, prefix) };
	add_after_prefix(row, NO_BYTES, NO_BYTES, 0);
	add_after_prefix(row, NO_BYTES, JUNK, 0);
	add_after_prefix(row, NONSENSE, NO_BYTES, 0);
	query_ask(query, &row->batch);
	row->own = batch_answer(&row->batch, 0);
	row->stray = row->junk = batch_answer(&row->batch, 1);
	row->name = batch_answer(&row->batch, 2);
	if (row_is_in_text(row))
		return;
	row->stray = test_stray_token(query, prefix, NO_BYTES);
	if (row->stray.kind == VERDICT_INCOMPLETE) {
		struct answer ended = test_stray_token(query, prefix, SPACE);
		row->looks_ahead = !is_viable(ended);
		row->stray = row->looks_ahead ? ended : row->stray;
	}
	find_word_end(row, terminator);
}

void row_finish(struct row *row)
{
	batch_finish(&row->batch);
}

void row_want(struct row *row, size_t token)
{
	for (size_t i = 0; i < row->count; i++)
		if (row->cells[i].token == token)
			return;
	if (token != TOKEN_NONE && row->count < MAX_CELLS)
		row->cells[row->count++] = (struct cell){ (uint16_t)token, .value = CELL_DEAD };
}

static uint8_t value_by_wording(struct answer answer, struct answer control)
{
	if (answers_alike(answer, control) || answer.kind > VERDICT_INCORRECT)
		return CELL_DEAD;
	return is_valid(answer) ? CELL_LIVE
	                        : (uint8_t)((is_viable(answer) ? CELL_LIVE + 1 : CELL_COMPLAINT) +
	                                    answer.signature % WORDINGS);
}

static bool is_word(const struct row *row, const struct cell *cell)
{
	return row->lexicon->tokens[cell->token].kind == TOKEN_IS_WORD;
}

static bool fare_alike(struct answer a, struct answer b)
{
	return a.signature == b.signature &&
	       (a.signature ? is_viable(a) == is_viable(b) : a.kind == b.kind);
}

static bool is_like_name(const struct row *row, const struct cell *cell)
{
	return is_word(row, cell) && fare_alike(cell->answer, row->name);
}

/* Where a stray token is viable, or the prefix itself is not, only the wording tells. An operand
 * seldom changes that. */
static uint8_t value_of(const struct row *row, const struct cell *cell)
{
	struct answer answer = cell->answer;
	if (is_like_name(row, cell))
		return is_viable(answer) ? CELL_LIKE_NAME : CELL_DEAD;
	if (is_viable(answer) && (!is_viable(row->stray) || cell->token <= TOKEN_NUMBER))
		return CELL_LIVE;
	return is_viable(answer) || !is_viable(row->own) ? value_by_wording(answer, row->stray)
	                                                 : CELL_DEAD;
}

/* What has to follow the cell's token before it is judged, or nothing. In text, a token matters
 * only if it changes the response to junk. A keyword may be viable only as the start of a name. */
static struct bytes sequel_of(const struct row *row, const struct cell *cell)
{
	if (row_is_in_text(row))
		return cell->value == CELL_DEAD ? NO_BYTES : JUNK;
	if (is_like_name(row, cell))
		return row->word_end;
	return (row->looks_ahead || is_word(row, cell)) && cell->answer.kind == VERDICT_INCOMPLETE
	               ? SPACE
	               : NO_BYTES;
}

static void ask_again(struct row *row)
{
	bool is_in_text = row_is_in_text(row);
	batch_clear(&row->batch);
	for (size_t i = row->answered; i < row->count; i++)
		if (sequel_of(row, &row->cells[i]).size > 0)
			add_after_prefix(row, token_text(row->lexicon, row->cells[i].token),
			                 sequel_of(row, &row->cells[i]), i);
	query_batch(row->query, &row->batch, is_in_text ? 0 : QUERY_LOGS);
	for (size_t i = 0; i < row->batch.count; i++) {
		struct cell *cell = &row->cells[row->batch.items[i].tag];
		struct answer answer = batch_answer(&row->batch, i);
		if (is_in_text) {
			cell->value = answers_alike(answer, row->junk) ? CELL_DEAD : CELL_LIVE;
		} else if (!is_like_name(row, cell)) {
			cell->value = is_viable(answer) ? cell->value : CELL_DEAD;
		} else {
			cell->answer = answer;
			cell->value = !row_refuses_ended_names(row)
			                      ? value_by_wording(answer, row->ended_name)
			              : is_viable(answer) ? CELL_LIVE
			                                  : CELL_DEAD;
		}
	}
}

void row_ask(struct row *row)
{
	batch_clear(&row->batch);
	for (size_t i = row->answered; i < row->count; i++) {
		struct bytes text = token_text(row->lexicon, row->cells[i].token);
		if (!row_is_in_text(row) || row->cells[i].token <= TOKEN_NUMBER ||
		    !is_word_byte(text.data[0]))
			add_after_prefix(row, text, NO_BYTES, i);
	}
	query_explore(row->query, &row->batch);
	for (size_t i = 0; i < row->batch.count; i++) {
		struct cell *cell = &row->cells[row->batch.items[i].tag];
		cell->answer = batch_answer(&row->batch, i);
		cell->value = !row_is_in_text(row)      ? value_of(row, cell)
		              : is_viable(cell->answer) ? CELL_LIVE
		                                        : CELL_DEAD;
	}
	ask_again(row);
	row->answered = row->count;
}

struct answer row_answer(const struct row *row, size_t token)
{
	size_t at = 0;
	while (at + 1 < row->count && row->cells[at].token != token)
		at++;
	return row->cells[at].answer;
}

bool row_treats_words_as(const struct row *row, struct answer answer, size_t eighths)
{
	size_t words = 0, alike = 0;
	for (const struct cell *cell = row->cells; cell < row->cells + row->answered; cell++) {
		words += is_word(row, cell);
		alike += is_word(row, cell) && fare_alike(cell->answer, answer);
	}
	return words >= SAMPLED_WORDS && alike * 8 >= words * eighths;
}

struct bytes row_seek_terminator(struct row *row)
{
	for (size_t k = 0; k < prior_count(PRIOR_ENDINGS); k++) {
		struct bytes ending = prior_at(PRIOR_ENDINGS, k);
		struct answer name = ask_name(row, ending);
		batch_clear(&row->batch);
		for (size_t i = 0; i < row->answered && row->batch.count < SAMPLED_WORDS; i++)
			if (is_like_name(row, &row->cells[i]))
				add_after_prefix(row, token_text(row->lexicon, row->cells[i].token),
				                 ending, i);
		query_ask(row->query, &row->batch);
		size_t told = 0;
		for (size_t i = 0; i < row->batch.count; i++)
			told += !answers_alike(batch_answer(&row->batch, i), name);
		if (told > SAMPLED_WORDS / 2)
			return ending;
	}
	return NO_BYTES;
}

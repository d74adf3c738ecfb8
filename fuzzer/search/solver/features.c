#include "search/solver/features.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"

/* For progress: an edge is worth this many repeats, and only so many repeats count, or a large
 * length field would pass for progress. */
#define REPEATS_PER_EDGE 8
#define COUNTED_REPEATS 12
/* A site that nearly every valid input reaches is on the way to the end. Without its greater worth,
 * opening one more record would always beat closing the last. */
#define REPEATS_PER_NEEDED_SITE 96
#define NEEDED_SHARE 0.95
/* Likewise what a line of output takes away, and how many do. */
#define LINE_PENALTY 8
#define MAX_LINES 16
#define PAIR_BITS (1 << 22)
#define MAX_MATCHES 64 /* of one site; more are hardly the entries of a table */
#define ADDRESS_BITS 47
#define UNMET_PROMISE 4
#define SHORT_BYTES 16 /* a saving of less is not worth a seed */

void features_finish(struct features *features)
{
	free(features->edges);
	free(features->taken);
	free(features->pairs);
}

static uint8_t level_of(size_t count)
{
	return (uint8_t)(size_min(count, 4) + (count >= 8) + (count >= 16) + (count >= 64));
}

static void make_room(struct features *features, size_t edge)
{
	size_t old = features->capacity;
	features->edges = alloc_reserve(features->edges, &features->capacity,
	                                edge + COMPARISON_OUTCOMES, sizeof *features->edges);
	memset(features->edges + old, 0, (features->capacity - old) * sizeof *features->edges);
}

static uint32_t edge_of(const struct comparison *comparison)
{
	return comparison->site * COMPARISON_OUTCOMES + comparison->outcome;
}

static struct edge_record *site_of(const struct features *features, uint32_t edge)
{
	return &features->edges[edge - edge % COMPARISON_OUTCOMES];
}

/* Whether the trace has taken no lower outcome of the edge's site. */
static bool is_first_of_site(const struct features *features, uint32_t edge)
{
	const struct edge_record *record = site_of(features, edge);
	while (record->count == 0)
		record++;
	return record == &features->edges[edge];
}

/* False if the pair, or one with its hash, has been added before. */
static bool add_pair(struct features *features, uint32_t first, uint32_t second)
{
	if (!features->pairs)
		features->pairs = alloc_zeroed(PAIR_BITS / 8, 1);
	size_t bit = (first * UINT32_C(0x9e3779b1) + second) % PAIR_BITS;
	bool is_new = !(features->pairs[bit / 8] >> bit % 8 & 1);
	features->pairs[bit / 8] |= (uint8_t)(1 << bit % 8);
	return is_new;
}

/* Addresses move with the size of the environment, and must not steer a seeded search. */
static bool may_be_address(uint64_t value)
{
	return value > UINT32_MAX && value >> ADDRESS_BITS == 0;
}

static void read_match(struct features *features, const struct comparison *comparison)
{
	struct edge_record *record = &features->edges[edge_of(comparison)];
	if (record->matches == MAX_MATCHES)
		return;
	uint64_t hash;
	if (comparison->kind == COMPARISON_STRINGS && comparison->outcome)
		hash = bytes_hash(operand_text_view(comparison->texts), 0);
	else if (comparison->kind == COMPARISON_EQUALITY && !comparison->is_constant &&
	         comparison->operands[0] == comparison->operands[1] &&
	         !may_be_address(comparison->operands[0]))
		hash = mix_bits(comparison->operands[0]);
	else
		return;
	if (add_pair(features, edge_of(comparison), (uint32_t)hash)) {
		record->matches++;
		features->has_new_match = true;
	}
}

static void read_pairs(struct features *features, const struct trace *trace)
{
	for (size_t i = 1; i < trace->before_complaint; i++) {
		uint32_t first = edge_of(&trace->comparisons[i - 1]),
			 second = edge_of(&trace->comparisons[i]);
		if (!add_pair(features, first, second))
			continue;
		features->new_pair[0] = first;
		features->new_pair[1] = second;
	}
}

void features_read(struct features *features, const struct trace *trace)
{
	for (size_t i = 0; i < features->taken_count; i++)
		features->edges[features->taken[i]].count =
			features->edges[features->taken[i]].quiet_count = 0;
	features->taken = alloc_reserve(features->taken, &features->taken_capacity,
	                                trace->count + 1, sizeof *features->taken);
	size_t taken = 0;
	features->has_new_match = false;
	for (size_t i = 0; i < trace->count; i++) {
		const struct comparison *comparison = &trace->comparisons[i];
		uint32_t edge = edge_of(comparison);
		if (edge + COMPARISON_OUTCOMES > features->capacity)
			make_room(features, edge);
		struct edge_record *record = &features->edges[edge];
		features->taken[taken] = edge;
		taken += record->count++ == 0;
		record->quiet_count =
			(uint16_t)(record->quiet_count + (i < trace->before_complaint));
		read_match(features, comparison);
	}
	features->taken_count = taken;
	features->new_pair[0] = features->new_pair[1] = 0;
	for (size_t i = 0; trace->end == TRACE_ACCEPTED && i < taken; i++)
		site_of(features, features->taken[i])->valid_traces +=
			is_first_of_site(features, features->taken[i]);
	features->valid_traces += trace->end == TRACE_ACCEPTED;
	if (features->valid_traces == 0)
		read_pairs(features, trace);
	features->lines = trace->lines;
	features->is_valid = trace->end == TRACE_ACCEPTED;
}

static uint8_t level_with(const struct features *features, uint32_t edge, enum standing standing)
{
	const struct edge_record *record = &features->edges[edge];
	if (standing == STANDING_VALID && !features->is_valid)
		return 0;
	return level_of(standing == STANDING_QUIET ? record->quiet_count : record->count);
}

static void note(struct novelty *novelty, struct feature feature, enum novelty_rank rank)
{
	if (rank < novelty->rank)
		return;
	if (rank > novelty->rank)
		*novelty = (struct novelty){ .rank = rank };
	novelty->count -= novelty->count == NOVELTY_MAX_FEATURES;
	novelty->features[novelty->count++] = feature;
}

struct novelty features_record(struct features *features, size_t input_size)
{
	struct novelty novelty = { .count = 0 };
	uint8_t lines = (uint8_t)size_min(features->lines + 1, UINT8_MAX);
	for (size_t i = 0; i < features->taken_count; i++) {
		uint32_t edge = features->taken[i];
		struct edge_record *record = &features->edges[edge];
		if (record->quiet_count &&
		    (!record->shortest || 2 * input_size + SHORT_BYTES < record->shortest)) {
			note(&novelty, (struct feature){ edge, STANDING_QUIET, 1 },
			     NOVELTY_SHORTER);
			record->shortest = (uint32_t)input_size + 1;
		}
		if (record->quiet_count && !record->best[STANDING_VALID] &&
		    (!record->least_lines || lines < record->least_lines)) {
			note(&novelty, (struct feature){ edge, STANDING_QUIET, 1 },
			     NOVELTY_QUIET_EDGE);
			record->least_lines = lines;
		}
		for (uint8_t standing = 0; standing < (uint8_t)STANDINGS; standing++) {
			uint8_t level = level_with(features, edge, standing);
			if (level <= record->best[standing])
				continue;
			if (record->best[standing] == 0)
				note(&novelty, (struct feature){ edge, standing, 1 },
				     NOVELTY_EDGE + standing);
			else if (standing != STANDING_ANY)
				note(&novelty, (struct feature){ edge, standing, level },
				     NOVELTY_COUNT);
			record->best[standing] = level;
		}
	}
	for (size_t i = 0; i < 2 && features->new_pair[0] != features->new_pair[1]; i++)
		note(&novelty, (struct feature){ features->new_pair[i], STANDING_QUIET, 1 },
		     NOVELTY_QUIET_EDGE);
	novelty.lines = features->lines;
	return novelty;
}

size_t features_count_of(const struct features *features, const struct novelty *novelty)
{
	size_t count = 0;
	for (size_t i = 0; i < novelty->count; i++) {
		struct feature feature = novelty->features[i];
		count += level_with(features, feature.edge, feature.standing) >= feature.level;
	}
	return count;
}

uint32_t features_first_unfinished(const struct features *features)
{
	for (size_t i = 0; features->valid_traces > 0 && i < features->taken_count; i++) {
		uint32_t edge = features->taken[i];
		if (features->edges[edge].quiet_count && !site_of(features, edge)->valid_traces)
			return edge / COMPARISON_OUTCOMES + 1;
	}
	return 0;
}

bool features_reach(const struct features *features, uint32_t site)
{
	for (uint32_t outcome = 0; outcome < COMPARISON_OUTCOMES; outcome++)
		if (features->edges[site * COMPARISON_OUTCOMES + outcome].count)
			return true;
	return false;
}

size_t features_progress(const struct features *features)
{
	size_t progress = 0;
	for (size_t i = 0; i < features->taken_count; i++) {
		uint32_t edge = features->taken[i];
		size_t count = features->edges[edge].quiet_count;
		bool is_needed = site_of(features, edge)->valid_traces >
		                         features->valid_traces * NEEDED_SHARE &&
		                 is_first_of_site(features, edge);
		if (count > 0 && features->counts_sites_only)
			progress += is_first_of_site(features, edge)
			                    ? is_needed ? REPEATS_PER_NEEDED_SITE : REPEATS_PER_EDGE
			                    : 0;
		else if (count > 0)
			progress += (is_needed ? REPEATS_PER_NEEDED_SITE : REPEATS_PER_EDGE) +
			            size_min(count, COUNTED_REPEATS);
	}
	return progress + LINE_PENALTY * (MAX_LINES - size_min(features->lines, MAX_LINES));
}

static bool has_other_way(const struct features *features, uint32_t edge, enum standing standing)
{
	uint32_t first = edge - edge % COMPARISON_OUTCOMES;
	for (uint32_t other = first; other < first + COMPARISON_OUTCOMES; other++)
		if (other != edge && features->edges[other].best[standing])
			return true;
	return false;
}

double features_promise(const struct features *features)
{
	double promise = 0;
	for (size_t i = 0; i < features->taken_count; i++) {
		const struct edge_record *record = &features->edges[features->taken[i]];
		double wear = 1 + record->times_solved;
		if (record->quiet_count || features->is_valid)
			promise +=
				(has_other_way(features, features->taken[i],
			                       features->is_valid ? STANDING_VALID : STANDING_QUIET)
			                 ? 1
			                 : UNMET_PROMISE) /
				(wear * wear);
	}
	return promise;
}

void features_count_as_solved(struct features *features)
{
	for (size_t i = 0; i < features->taken_count; i++) {
		struct edge_record *record = &features->edges[features->taken[i]];
		if ((record->quiet_count || features->is_valid) && record->times_solved < UINT8_MAX)
			record->times_solved++;
	}
}

void features_forget_solving(struct features *features)
{
	for (size_t i = 0; i < features->capacity; i++)
		features->edges[i].times_solved = 0;
}

bool features_know_another_way(const struct features *features, const struct comparison *comparison,
                               enum standing standing)
{
	return has_other_way(features, edge_of(comparison), standing);
}

#include "campaign/ui/report.h"

#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/store/block_figures.h"
#include "campaign/store/block_table.h"
#include "campaign/store/contents.h"
#include "campaign/ui/chart.h"

enum {
	MAX_CHARTS = 4, /* in a row */
	SHOWN_INPUTS = 60,
	SHOWN_INPUT_BYTES = 300,
	SHOWN_FINDING_BYTES = 2000,
	SHOWN_TOKENS = 2000,
	MAX_PLOT_BYTES = 256 << 20,
};

static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>bfuzz report</title>\n<style>\n"
	":root{color-scheme:light dark;--ink:#1c2430;--soft:#5b6675;--line:#d9dee5;--card:#f4f6f9;"
	"--page:#fff;--accent:#1b62c4;--bad:#b3261e}\n"
	"@media(prefers-color-scheme:dark){:root{--ink:#e3e8ef;--soft:#9aa6b5;--line:#333c48;"
	"--card:#1c222b;--page:#12161c;--accent:#6aa9ff;--bad:#ff8a80}}\n"
	"body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--page);"
	"max-width:62rem;margin:2rem auto;padding:0 1rem}\n"
	"h1{font-size:1.5rem;margin:0;overflow-wrap:anywhere}h2{font-size:1.15rem;margin:2rem 0 "
	".5rem}\n"
	"h3{font-size:1rem;margin:0;color:var(--bad);overflow-wrap:anywhere}\n"
	"section+section{border-top:2px solid var(--line);margin-top:3rem;padding-top:2rem}\n"
	"p,dt,th,summary{color:var(--soft);font-weight:400}p{margin:.4rem "
	"0;overflow-wrap:anywhere}\n"
	"code,pre{font:13px/1.45 "
	"ui-monospace,monospace;white-space:pre-wrap;overflow-wrap:anywhere}\n"
	"pre{background:var(--card);padding:.5rem .7rem;border-radius:6px;margin:0 0 .5rem}\n"
	"dl,.charts{display:grid;gap:.7rem;grid-template-columns:repeat(auto-fit,minmax(12rem,1fr))"
	"}\n"
	"dl div{background:var(--card);border-radius:8px;padding:.6rem .9rem}\n"
	"dd{margin:0;font-size:1.35rem;font-weight:600}.bad dd{color:var(--bad)}\n"
	".charts{grid-template-columns:repeat(auto-fit,minmax(min(22rem,100%),1fr))}\n"
	"figure{margin:0}figcaption{font-weight:600}svg text{fill:var(--soft);font-size:11px}\n"
	".grid{stroke:var(--line)}polyline{fill:none;stroke:var(--accent);stroke-width:2}\n"
	"article{border-left:3px solid var(--bad);padding-left:1rem;margin:1rem 0}\n"
	".tokens{display:flex;flex-wrap:wrap;gap:.3rem}\n"
	".tokens code{background:var(--card);border-radius:4px;padding:.1rem .45rem}\n"
	"table{border-collapse:collapse;width:100%}\n"
	"td,th{text-align:left;vertical-align:baseline;padding:.25rem .8rem .25rem 0;"
	"border-bottom:1px solid var(--line)}td:last-child{width:100%}\n"
	".count{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
	".charts+table{margin-top:.8rem}\n"
	"@media(min-width:50rem){.said td:nth-child(2){white-space:nowrap}\n"
	".said td:nth-child(3){min-width:11rem}}\n"
	".furthest{background:var(--card)}.advice{color:var(--ink);font-weight:600}\n"
	"</style></head><body>\n";

static void print_text(struct buffer *html, const char *text)
{
	for (; *text; text++) {
		uint8_t byte = (uint8_t)*text;
		if (strchr("<>&\"'", byte))
			buffer_append_format(html, "&#%d;", byte);
		else
			buffer_append_byte(html,
			                   text_is_printable(byte) || byte == '\n' ? byte : '?');
	}
}

static void print_element(struct buffer *html, const char *tag, const char *text)
{
	buffer_append_format(html, "<%s>", tag);
	print_text(html, text);
	buffer_append_format(html, "</%s>", tag);
}

static void print_bytes(struct buffer *html, const char *tag, struct bytes bytes, size_t most)
{
	struct buffer text = { 0 };
	escape_for_display(&text, bytes, most);
	print_element(html, tag, buffer_string(&text));
	buffer_finish(&text);
}

static void print_card(struct buffer *html, const char *label, const char *value, bool bad)
{
	buffer_append_format(html, "<div%s><dt>%s</dt>", bad ? " class=\"bad\"" : "", label);
	print_element(html, "dd", value);
	buffer_append_format(html, "</div>\n");
}

static void print_overview(const struct contents *contents, struct buffer *html)
{
	const struct stats *stats = &contents->stats;
	char *title = alloc_format("bfuzz on %s", contents->identity.command);
	print_element(html, "h1", title);
	free(title);

	char when[32] = "";
	time_t last_update = (time_t)stats->last_update;
	struct tm parts;
	if (gmtime_r(&last_update, &parts))
		strftime(when, sizeof when, "%F %R UTC", &parts);
	char *setup = alloc_format(
		"%s as of %s. Executor: %s. Adapter: %s. Strategy: %s. Stability: %.1f%%.",
		contents->folder, when, stats->target_mode, stats->adapter, stats->strategy,
		stats_stability(stats));
	print_element(html, "p", setup);
	free(setup);

	const size_t *found = contents->findings.of_kind;
	buffer_append_format(html, "\n<dl>\n");
	print_card(html, "Valid inputs", text_of_count(stats->valid_inputs).text, false);
	print_card(html, "In the queue", text_of_count(contents->queue.names.count).text, false);
	print_card(html, "Crashes", text_of_count(found[FINDING_CRASH]).text, found[FINDING_CRASH]);
	print_card(html, "Hangs", text_of_count(found[FINDING_HANG]).text, found[FINDING_HANG]);
	uint64_t unexamined = stats->unexamined_crashes + stats->unexamined_slow;
	if (unexamined)
		print_card(html, "Left unexamined", text_of_count(unexamined).text, true);
	print_card(html, "Run time", text_of_duration(stats->run_time).text, false);
	print_card(html, "Runs", text_of_count(stats->execs_done).text, false);
	print_card(html, "Runs a second", text_of_count((uint64_t)stats->execs_per_sec).text,
	           false);
	print_card(html, "Tokens", text_of_count(contents->dictionary.tokens.count).text, false);
	if (stats->blocks_any) {
		print_card(html, "Blocks, by valid inputs", text_of_count(stats->blocks_valid).text,
		           false);
		print_card(html, "Blocks, by any input", text_of_count(stats->blocks_any).text,
		           false);
		print_card(html, "Blocks in all", text_of_count(stats->blocks_total).text, false);
		print_card(html, "Rejected inputs kept",
		           text_of_count(contents->rejected.names.count).text, false);
	}
	buffer_append_format(html, "</dl>\n");
}

static void print_finding(const struct finding *finding, const char *instance, struct buffer *html)
{
	struct buffer command = { 0 };
	finding_print_command(finding, instance, &command);
	buffer_append_format(html, "<article>");
	print_element(html, "h3",
	              finding->cause.text[0] ? finding->cause.text : "Cause not recorded");
	buffer_append_format(html, "<p>Input, %zu bytes</p>", finding->input.size);
	print_bytes(html, "pre", buffer_view(&finding->input), SHOWN_FINDING_BYTES);
	buffer_append_format(html, "<p>To reproduce</p>");
	print_element(html, "pre", buffer_string(&command));
	const char *streams = finding->output;
	while (*streams && strncmp(streams, "-- ", 3) != 0)
		streams += strcspn(streams, "\n") + (strchr(streams, '\n') != NULL);
	if (streams > finding->output) {
		char *backtrace =
			alloc_format("%.*s", (int)(streams - finding->output), finding->output);
		buffer_append_format(html, "<p>Backtrace</p>");
		print_element(html, "pre", backtrace);
		free(backtrace);
	}
	if (*streams) {
		buffer_append_format(html, "<details><summary>The target's output</summary>");
		print_element(html, "pre", streams);
		buffer_append_format(html, "</details>");
	}
	buffer_append_format(html, "</article>\n");
	buffer_finish(&command);
}

static void print_findings(const struct findings *findings, struct buffer *html)
{
	buffer_append_format(html, "<h2>Findings</h2>\n%s",
	                     findings->count ? "" : "<p>No crash and no hang.</p>\n");
	for (size_t i = 0; i < findings->count; i++)
		print_finding(&findings->items[i], findings->instance, html);
}

/* Lines over the same times. Those with a title are in use. */
struct charts {
	const char *titles[MAX_CHARTS];
	struct chart_point *series[MAX_CHARTS];
	size_t capacities[MAX_CHARTS];
	size_t count;
};

static void charts_add_row(struct charts *charts, uint64_t seconds, const double values[MAX_CHARTS])
{
	for (size_t i = 0; i < MAX_CHARTS && charts->titles[i]; i++) {
		charts->series[i] = alloc_reserve(charts->series[i], &charts->capacities[i],
		                                  charts->count + 1, sizeof **charts->series);
		charts->series[i][charts->count] =
			(struct chart_point){ (double)seconds, values[i] };
	}
	charts->count++;
}

/* Prints nothing, not even the heading, if there is no row. */
static void charts_print_and_finish(struct charts *charts, const char *heading, struct buffer *html)
{
	if (charts->count == 0)
		return;
	buffer_append_format(html, "%s<div class=\"charts\">\n", heading);
	for (size_t i = 0; i < MAX_CHARTS && charts->titles[i]; i++) {
		chart_print(charts->titles[i], charts->series[i], charts->count, html);
		free(charts->series[i]);
	}
	buffer_append_format(html, "</div>\n");
}

static void print_charts(struct bytes plot, struct buffer *html)
{
	struct charts charts = { .titles = { "Valid inputs", "Queue", "Runs a second",
		                             "Findings" } };
	struct plot_row row;
	for (struct bytes line; text_next_line(&plot, &line);) {
		if (!plot_parse_row(line, &row))
			continue;
		double values[MAX_CHARTS] = { (double)row.valid_inputs, (double)row.corpus_count,
			                      row.execs_per_sec,
			                      (double)(row.saved_crashes + row.saved_hangs) };
		charts_add_row(&charts, row.seconds, values);
	}
	charts_print_and_finish(&charts, "<h2>Over time</h2>\n", html);
}

static void print_block_charts(struct bytes plot, struct buffer *html)
{
	struct charts charts = { .titles = { "Blocks that valid inputs reach",
		                             "Blocks that any input reaches" } };
	struct block_plot_row row;
	for (struct bytes line; text_next_line(&plot, &line);) {
		if (!block_plot_parse_row(line, &row))
			continue;
		double values[MAX_CHARTS] = { (double)row.valid, (double)row.any };
		charts_add_row(&charts, row.seconds, values);
	}
	charts_print_and_finish(&charts, "", html);
}

static void print_count_cell(struct buffer *html, uint64_t count)
{
	buffer_append_format(html, "<td class=\"count\">%s</td>", text_of_count(count).text);
}

/* The table's words are escaped already, unless someone has edited it. */
static void print_last_cell(struct buffer *html, struct bytes word)
{
	char *text = text_printable_copy(word);
	buffer_append_format(html, "<td>");
	print_element(html, "code", text);
	buffer_append_format(html, "</td></tr>\n");
	free(text);
}

static void print_responses(const struct response_table *table, struct buffer *html)
{
	if (table->count == 0)
		return;
	buffer_append_format(html,
	                     "<h2>What the target said</h2>\n<p>Of the %s inputs that were judged "
	                     "since the campaign last started.</p>\n",
	                     text_of_count(table->inputs).text);
	if (table->advice[0]) {
		buffer_append_format(html, "<p class=\"advice\">");
		print_text(html, table->advice);
		buffer_append_format(html, ".</p>\n");
	}
	buffer_append_format(html, "<table class=\"said\"><tr><th class=\"count\">Inputs</th>"
	                           "<th>Verdict</th><th>Example</th><th>Output</th></tr>\n");
	for (const struct response_row *row = table->rows; row < table->rows + table->count;
	     row++) {
		buffer_append_format(html, row->is_furthest ? "<tr class=\"furthest\">" : "<tr>");
		print_count_cell(html, row->count);
		buffer_append_format(html, "<td>%s",
		                     row->is_furthest ? "<b>The furthest</b><br>" : "");
		print_text(html, row->verdict);
		buffer_append_format(html, ", ");
		print_text(html, row->ending);
		buffer_append_format(html, "</td><td>");
		print_element(html, row->example[0] ? "code" : "i",
		              row->example[0] ? row->example : "empty");
		buffer_append_format(html, "</td>");
		print_last_cell(html, bytes_of_string(row->words));
	}
	buffer_append_format(html, "</table>\n");
}

static void print_modules(struct bytes table, struct buffer *html)
{
	struct block_row row;
	if (!block_table_next_row(&table, BLOCK_ROW_MODULE, &row))
		return;
	buffer_append_format(html, "<table><tr><th class=\"count\">Valid</th>"
	                           "<th class=\"count\">Any</th><th class=\"count\">In all</th>"
	                           "<th>Module</th></tr>\n");
	do {
		buffer_append_format(html, "<tr>");
		print_count_cell(html, row.counts.valid);
		print_count_cell(html, row.counts.any);
		print_count_cell(html, row.counts.total);
		print_last_cell(html, row.place);
	} while (block_table_next_row(&table, BLOCK_ROW_MODULE, &row));
	buffer_append_format(html, "</table>\n");
}

static void print_unentered(struct bytes table, struct buffer *html)
{
	struct block_row row;
	if (!block_table_next_row(&table, BLOCK_ROW_UNENTERED, &row))
		return;
	buffer_append_format(html, "<h2>Largest functions not yet entered</h2>\n<table><tr>"
	                           "<th class=\"count\">Blocks</th><th>Function</th></tr>\n");
	do {
		buffer_append_format(html, "<tr>");
		print_count_cell(html, row.counts.total);
		print_last_cell(html, row.name.size ? row.name : row.place);
	} while (block_table_next_row(&table, BLOCK_ROW_UNENTERED, &row));
	buffer_append_format(html, "</table>\n");
}

static void print_blocks(const struct contents *contents, struct bytes plot, struct buffer *html)
{
	if (contents->stats.blocks_any == 0)
		return;
	buffer_append_format(html, "<h2>Blocks</h2>\n");
	print_block_charts(plot, html);
	print_modules(buffer_view(&contents->block_table), html);
	print_unentered(buffer_view(&contents->block_table), html);
}

static void print_tokens(const struct bytes_list *tokens, struct buffer *html)
{
	buffer_append_format(html, "<h2>Tokens</h2>\n<div class=\"tokens\">%s",
	                     tokens->count ? "" : "<p>None was learned.</p>");
	for (size_t i = 0; i < size_min(tokens->count, SHOWN_TOKENS); i++)
		print_bytes(html, "code", tokens->items[i], DICTIONARY_MAX_TOKEN_BYTES);
	if (tokens->count > SHOWN_TOKENS)
		buffer_append_format(html, "<p>and %zu more</p>", tokens->count - SHOWN_TOKENS);
	buffer_append_format(html, "</div>\n");
}

static bool print_samples(const struct queue *queue, struct buffer *html, struct error *err)
{
	size_t total = queue->names.count;
	size_t shown = size_min(total, SHOWN_INPUTS);
	buffer_append_format(html, "<h2>Sample inputs</h2>\n");
	if (total == 0) {
		buffer_append_format(html, "<p>The queue is empty.</p>\n");
		return true;
	}
	buffer_append_format(html,
	                     "<p>%zu of the queue's %s, from first to last.</p>\n"
	                     "<table><tr><th>Id</th><th>Bytes</th><th>Input</th></tr>\n",
	                     shown, text_of_count(total).text);
	struct buffer input = { 0 };
	bool ok = true;
	for (size_t i = 0, id = 0; ok && i < shown; i++) {
		size_t index = i * (total - 1) / size_max(shown - 1, 1);
		ok = queue_read(queue, index, &input, err);
		queue_name_id((const char *)queue->names.items[index].data, &id);
		buffer_append_format(html, "<tr><td>%zu</td><td>%zu</td><td>", id, input.size);
		print_bytes(html, "code", buffer_view(&input), SHOWN_INPUT_BYTES);
		buffer_append_format(html, "</td></tr>\n");
	}
	buffer_append_format(html, "</table>\n");
	buffer_finish(&input);
	return ok;
}

static bool read_plot(const char *folder, const char *name, struct buffer *plot, struct error *err)
{
	struct path path = path_join(folder, name);
	return !path_exists(path.text) || file_read(path.text, MAX_PLOT_BYTES, plot, err);
}

static bool print_instance(const char *folder, struct buffer *html, struct error *err)
{
	struct contents contents;
	struct buffer plot = { 0 };
	struct buffer block_plot = { 0 };
	bool ok = contents_init(&contents, folder, err) &&
	          read_plot(folder, PLOT_NAME, &plot, err) &&
	          read_plot(folder, BLOCK_PLOT_NAME, &block_plot, err);
	if (ok) {
		buffer_append_format(html, "<section>\n");
		print_overview(&contents, html);
		print_findings(&contents.findings, html);
		print_responses(&contents.responses, html);
		print_charts(buffer_view(&plot), html);
		print_blocks(&contents, buffer_view(&block_plot), html);
		print_tokens(&contents.dictionary.tokens, html);
		ok = print_samples(&contents.queue, html, err);
		buffer_append_format(html, "</section>\n");
	}
	buffer_finish(&plot);
	buffer_finish(&block_plot);
	contents_finish(&contents);
	return ok;
}

bool report_print(const struct bytes_list *instances, struct buffer *html, struct error *err)
{
	buffer_append(html, bytes_of_string(page_start));
	for (size_t i = 0; i < instances->count; i++)
		if (!print_instance((const char *)instances->items[i].data, html, err))
			return false;
	buffer_append_format(html, "</body></html>\n");
	return true;
}

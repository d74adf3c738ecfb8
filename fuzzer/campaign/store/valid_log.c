#include "campaign/store/valid_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "campaign/store/valid_line.h"

static const char sketch_name[] = ".valid_sketch";

bool valid_log_read(const char *path, valid_log_visitor *visit, void *context, struct error *err)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return fail_errno(err, "cannot open %s", path);
	char *text = NULL;
	size_t capacity = 0;
	struct buffer input = { 0 };
	bool ok = true;
	ssize_t size;
	for (size_t number = 1; ok && (size = getline(&text, &capacity, file)) > 0; number++) {
		struct bytes line = { (const uint8_t *)text, (size_t)size };
		if (text[size - 1] != '\n')
			break;
		if (valid_line_parse(line, &input))
			ok = visit(context, line, buffer_view(&input), err);
		else
			ok = fail(err, "%s:%zu: bfuzz did not write this line. Remove it to go on",
			          path, number);
	}
	if (ok && ferror(file))
		ok = fail_errno(err, "cannot read %s", path);
	buffer_finish(&input);
	free(text);
	fclose(file);
	return ok;
}

static void close_at_cap(struct valid_log *log, enum valid_log_state cap)
{
	log->state = cap;
	log->overflowed = true;
}

static bool remember_line(void *context, struct bytes line, struct bytes input, struct error *err)
{
	(void)line, (void)err;
	struct valid_log *log = context;
	valid_log_admit(log, bytes_hash(input, 0));
	if (++log->lines >= seen_set_capacity(&log->seen))
		close_at_cap(log, VALID_LOG_AT_MEMORY_CAP);
	return true;
}

bool valid_log_count_overflow_of(struct valid_log *log, const char *folder, struct error *err)
{
	struct path path = path_join(folder, sketch_name);
	if (!path_exists(path.text))
		return true;
	struct buffer saved = { 0 };
	bool ok = file_read(path.text, sizeof log->sketch, &saved, err);
	for (size_t i = 0; ok && i < saved.size; i++)
		if (saved.data[i] > log->sketch.ranks[i])
			log->sketch.ranks[i] = saved.data[i];
	log->overflowed = true;
	buffer_finish(&saved);
	return ok;
}

bool valid_log_init(struct valid_log *log, const char *folder, struct valid_log_caps caps,
                    struct error *err)
{
	*log = (struct valid_log){ .folder = folder, .path = path_join(folder, VALID_LOG_NAME) };
	log->caps.disk_bytes = caps.disk_bytes ? caps.disk_bytes : VALID_LOG_DEFAULT_DISK_BYTES;
	log->caps.memory_bytes =
		caps.memory_bytes ? caps.memory_bytes : VALID_LOG_DEFAULT_MEMORY_BYTES;
	seen_set_init(&log->seen, log->caps.memory_bytes);
	log->fd = file_open_lines(log->path.text, &log->size, err);
	return log->fd >= 0 && valid_log_count_overflow_of(log, folder, err) &&
	       valid_log_read(log->path.text, remember_line, log, err);
}

void valid_log_finish(struct valid_log *log)
{
	if (log->folder && log->fd >= 0)
		close(log->fd);
	seen_set_finish(&log->seen);
	log->folder = NULL;
}

/* Shortens lines to the whole ones within room bytes, and counts those. */
static size_t keep_fitting_lines(struct bytes *lines, size_t room)
{
	size_t count = 0;
	lines->size = 0;
	for (size_t i = 0; i < room; i++) {
		if (lines->data[i] == '\n') {
			lines->size = i + 1;
			count++;
		}
	}
	return count;
}

bool valid_log_write(struct valid_log *log, struct bytes lines, size_t count, struct error *err)
{
	uint64_t room = log->caps.disk_bytes - size_min(log->size, log->caps.disk_bytes);
	if (lines.size > room) {
		count = keep_fitting_lines(&lines, room);
		close_at_cap(log, VALID_LOG_AT_DISK_CAP);
	}
	if (!file_append_lines(log->fd, log->path.text, &log->size, lines, err))
		return false;
	log->lines += count;
	if (log->state == VALID_LOG_OPEN && log->lines >= seen_set_capacity(&log->seen))
		close_at_cap(log, VALID_LOG_AT_MEMORY_CAP);
	return true;
}

uint64_t valid_log_count(const struct valid_log *log)
{
	return log->overflowed ? size_max(log->lines, sketch_estimate(&log->sketch)) : log->lines;
}

bool valid_log_checkpoint(const struct valid_log *log, struct error *err)
{
	if (!log->overflowed)
		return true;
	uint8_t ranks[sizeof log->sketch.ranks];
	for (size_t i = 0; i < sizeof ranks; i++)
		ranks[i] = log->sketch.ranks[i];
	return folder_put(log->folder, sketch_name, (struct bytes){ ranks, sizeof ranks }, err);
}

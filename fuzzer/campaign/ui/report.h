/* report.h: a campaign as one HTML page that needs no other file and runs no script. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

/* Appends the page for the instances in the given folders, which may still be running. */
bool report_print(const struct bytes_list *instances, struct buffer *html, struct error *err);

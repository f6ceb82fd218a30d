/* A stretch of a long list of changed files, with their diffs. It ends once it has many files or much text. */
#pragma once

#include "app/actions/linux/comparison.h"
#include "app/web/call.h"

struct file_page {
    char *diff_program; /* or NULL */
    size_t first, seen; /* places in the whole list */
    size_t text_size;
    json_t *files;
};

#define auto_file_page CLEANUP(file_page_free) struct file_page

/* It starts at the given `from`. */
void file_page_open(struct file_page *page, struct call *call);
void file_page_free(struct file_page *page);

/* Counts the next file of the list. Whether it belongs to the page. */
bool file_page_takes_next(struct file_page *page);

struct comparison file_page_comparison(const struct file_page *page);

/* Takes over `file`. */
void file_page_add(struct file_page *page, json_t *file, const struct comparison *comparison);

/* Adds `files`, and the `total` of the whole list. */
int file_page_reply(const struct file_page *page, struct call *call, struct error *error);

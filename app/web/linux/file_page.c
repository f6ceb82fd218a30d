#include "app/web/linux/file_page.h"

#include "base/output.h"
#include "supervisor/setup/diff_program.h"

#define MAX_FILES 100
#define ENOUGH_TEXT (1 << 20)
#define MAX_DIFF_OF_FILE (32 << 20)

void file_page_open(struct file_page *page, struct call *call)
{
    struct error error;

    page->first = call_count(call, "from");
    page->files = json_array();
    if (find_diff_program(&page->diff_program, &error) < 0)
        log_notice("%s", error.text);
}

void file_page_free(struct file_page *page)
{
    free(page->diff_program);
    json_decref(page->files);
}

bool file_page_takes_next(struct file_page *page)
{
    return page->seen++ >= page->first && json_array_size(page->files) < MAX_FILES && page->text_size < ENOUGH_TEXT;
}

struct comparison file_page_comparison(const struct file_page *page)
{
    return (struct comparison){ .program = page->diff_program, .limit = MAX_DIFF_OF_FILE };
}

void file_page_add(struct file_page *page, json_t *file, const struct comparison *comparison)
{
    if (comparison->is_cut)
        json_object_set_new(file, "isCut", json_true());
    page->text_size += comparison->text.length;
    json_array_append_new(page->files, file);
}

int file_page_reply(const struct file_page *page, struct call *call, struct error *error)
{
    return call_reply(call, error, "{sO sI}", "files", page->files, "total", (json_int_t)page->seen);
}

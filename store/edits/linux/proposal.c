#include "store/edits/linux/proposal.h"

#include "base/io.h"
#include "base/text.h"

#define CONTENTS_FILE "contents"
#define OLD_TEXT_FILE "old-text"
#define NEW_TEXT_FILE "new-text"

static void save_text(const struct pending_edit *edit, const char *name, const char *text)
{
    if (text)
        replace_file_at(edit->folder, name, text, strlen(text), 0600);
}

void proposal_save(const struct pending_edit *edit, const struct edit_account *account)
{
    save_text(edit, CONTENTS_FILE, account->contents);
    save_text(edit, OLD_TEXT_FILE, account->old_text);
    save_text(edit, NEW_TEXT_FILE, account->new_text);
}

static size_t count_in(const char *text, const struct buf *part)
{
    size_t count = 0;

    for (; part->length && (text = strstr(text, part->data)); text += part->length)
        count++;
    return count;
}

static bool may_have_been_made(const struct pending_edit *edit, const char *was, const char *is)
{
    auto_buf contents = { 0 }, old_text = { 0 }, new_text = { 0 };

    /* Tools adapt line ends, so the texts would not be found as they were given. */
    if (strchr(was, '\r') || strchr(is, '\r'))
        return true;
    if (read_file_at(edit->folder, CONTENTS_FILE, MAX_REPORTED_TEXT, &contents) >= 0)
        return count_in(is, &contents) > count_in(was, &contents) || text_equal(is, buf_text(&contents));
    if (read_file_at(edit->folder, OLD_TEXT_FILE, MAX_REPORTED_TEXT, &old_text) < 0 ||
        read_file_at(edit->folder, NEW_TEXT_FILE, MAX_REPORTED_TEXT, &new_text) < 0)
        return true;
    return count_in(is, &old_text) < count_in(was, &old_text) || count_in(is, &new_text) > count_in(was, &new_text);
}

bool other_edit_may_explain(int edits, const struct pending_edit *edit, const char *path, const char *was,
                            const char *is)
{
    auto_strv names = { 0 };

    if (pending_edits_list(edits, &names) < 0)
        return true;
    for (size_t i = 0; i < names.count; i++) {
        auto_pending_edit other = NO_PENDING_EDIT;

        if (text_equal(names.items[i], edit->name) || pending_edit_load(edits, names.items[i], &other) < 0)
            continue;
        if (pending_edit_find(&other, path) && may_have_been_made(&other, was, is))
            return true;
    }
    return false;
}

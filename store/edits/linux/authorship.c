#include "store/edits/linux/authorship.h"

#include <time.h>

#include "base/io.h"
#include "base/json.h"
#include "base/os/linux/copy.h"
#include "base/text.h"
#include "store/edits/linux/proposal.h"
#include "store/layout.h"
#include "store/undo/file_state.h"

/* No agent reports a larger text. */
#define MAX_TEXT (16 << 20)

#define MIN_ABRIDGED 4096

/* Every file system's blocks are a multiple of this. */
#define SECTOR_SIZE 512

/* False for a file that is no UTF-8 text, which a tool decodes in ways of its own. */
static bool read_text(int folder, const char *name, struct buf *out)
{
    auto_json *checked = NULL;

    if (read_file_at(folder, name, MAX_TEXT, out) < 0 || strlen(buf_text(out)) != out->length)
        return false;
    checked = json_string(buf_text(out));
    return checked;
}

/* False unless `from` is in the text exactly once. */
static bool replace_once(struct buf *out, const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);

    if (!*from || !at || strstr(at + 1, from))
        return false;
    buf_add(out, text, (size_t)(at - text));
    buf_add_text(out, to);
    buf_add_text(out, at + strlen(from));
    return !out->failed;
}

/* Tools drop a byte order mark and carriage returns as they read. */
static bool reads_the_same(const char *a, const char *b)
{
    a = text_or(after_prefix(a, BYTE_ORDER_MARK), a);
    b = text_or(after_prefix(b, BYTE_ORDER_MARK), b);
    for (;; a++, b++) {
        a += strspn(a, "\r");
        b += strspn(b, "\r");
        if (*a != *b)
            return false;
        if (!*a)
            return true;
    }
}

/* A tool that failed has either left the file alone, or written a first part of what it meant to. */
static enum evidence evidence_of_failed_tool(const char *kept, const struct buf *now,
                                             const struct edit_account *account)
{
    /* A write that runs out of room stops at the end of a block. A user who cuts the file short stops anywhere. */
    bool ends_with_block = now->length % SECTOR_SIZE == 0, is_text = strlen(buf_text(now)) == now->length;
    auto_buf meant = { 0 };

    if (account->contents)
        buf_add_text(&meant, account->contents);
    else if (account->old_text && account->new_text)
        replace_once(&meant, kept, account->old_text, account->new_text);
    if (is_text && after_prefix(kept, buf_text(now))) {
        if (ends_with_block)
            return EVIDENCE_MADE;
    } else if (is_text && after_prefix(buf_text(&meant), buf_text(now))) {
        return EVIDENCE_MADE;
    }
    return ends_with_block || account->has_several_files ? EVIDENCE_UNCLEAR : EVIDENCE_NONE;
}

static void add_reported(struct buf *out, const char *original, const char *kept)
{
    bool has_lost_returns = strstr(kept, "\r\n") && !strchr(original, '\r');

    if (after_prefix(kept, BYTE_ORDER_MARK) && !after_prefix(original, BYTE_ORDER_MARK))
        buf_add_text(out, BYTE_ORDER_MARK);
    for (; *original; original++) {
        if (*original == '\n' && has_lost_returns)
            buf_add_char(out, '\r');
        buf_add_char(out, *original);
    }
}

/* A large text may have been cut short, and a few words put in the place of the rest. */
static bool may_be_abridged(const char *original, const char *kept)
{
    size_t length = strlen(original);

    return length > MIN_ABRIDGED && length < strlen(kept) && strncmp(original, kept, length / 4) == 0 &&
           length < strlen(kept) - strlen(kept) / 10;
}

/* What the tool has found in the file: by its own report, or by taking its replacement back. False if neither tells. */
static bool find_original(struct buf *out, const char *kept, const char *now, const struct edit_account *account)
{
    auto_buf meant = { 0 };

    /* An empty report may stand for a text that was left out. */
    if (account->original && *account->original && !may_be_abridged(account->original, kept)) {
        add_reported(out, account->original, kept);
        return !out->failed;
    }
    /* Where the passage is not in the file as it was given, the tool has matched it loosely. */
    if (!account->old_text || !account->new_text || strchr(kept, '\r') ||
        !replace_once(&meant, kept, account->old_text, account->new_text))
        return false;
    if (text_equal(buf_text(&meant), now))
        return false;
    /* To some tools, the end of the last line is theirs to add or drop. */
    if (strlen(now) + 1 >= meant.length && strlen(now) <= meant.length + 1 &&
        strncmp(now, buf_text(&meant), SMALLER(strlen(now), meant.length)) == 0)
        return false;
    return replace_once(out, now, account->new_text, account->old_text);
}

/* When that version was written is not known, only that it was before the tool's. */
static void keep_instead(int folder, struct edited_file *file, const struct buf *original)
{
    struct file_state state = file->before;
    auto_close int fd = -1;
    struct kept_name name;

    if (!state.mode)
        state = file->after;
    state.size = original->length;
    state.seconds = file->after.seconds - 1;
    state.nanoseconds = file->after.nanoseconds;
    name = kept_name(&state, false, 0);
    if (replace_file_at(folder, name.text, buf_text(original), original->length, 0600) < 0)
        return;
    fd = openat(folder, name.text, O_PATH | O_CLOEXEC);
    file_state_apply_time(fd, &state);
    file->before = state;
}

/* Where times are coarse, new contents can hide behind the old size and time. */
static bool differs_from_copy(int folder, const struct edited_file *file)
{
    auto_close int old = openat(folder, kept_name(&file->before, false, 0).text, O_RDONLY | O_CLOEXEC);
    auto_close int new = open(file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    return old >= 0 && new >= 0 && !equal_contents(old, new);
}

/* Whether another edit is behind it that the tool has found the file as `change->is`, and not as it was kept. */
static enum evidence evidence_of_edits(int edits, const struct pending_edit *edit, const struct edited_file *file,
                                       const struct text_change *change)
{
    const struct text_change reversed = { .path = change->path, .was = change->is, .is = change->was };

    /* The report is the older of the two, and this edit's write is in the run of the one that has ended first. */
    if (file->was_handed_over && proposal_evidence(edit, &reversed) == EVIDENCE_MADE)
        return EVIDENCE_MADE;
    return proposal_evidence_of_others(edits, edit, change);
}

void attribute_edit(int edits, const struct pending_edit *edit, struct edited_file *file,
                    const struct edit_account *account)
{
    auto_close int folder = open_folder(edit->folder, KEPT_FOLDER);
    auto_buf kept = { 0 }, now = { 0 }, original = { 0 };
    bool has_old_text = !file->before.mode;

    if (!file->has_changed && S_ISREG(file->before.mode))
        file->has_changed = differs_from_copy(folder, file);
    if (!file->has_changed)
        return;
    if (!S_ISREG(file->after.mode) || read_file_at(AT_FDCWD, file->path, MAX_TEXT, &now) < 0) {
        file->is_in_doubt = account->has_failed && file->after.mode;
        file->has_changed = !account->has_failed || file->is_in_doubt;
        return;
    }
    if (S_ISREG(file->before.mode))
        has_old_text = read_text(folder, kept_name(&file->before, false, 0).text, &kept);
    if (account->has_failed) {
        enum evidence evidence = evidence_of_failed_tool(buf_text(&kept), &now, account);

        file->has_changed = evidence != EVIDENCE_NONE;
        file->is_in_doubt = evidence == EVIDENCE_UNCLEAR;
        return;
    }
    if (!has_old_text || strlen(buf_text(&now)) != now.length)
        return;
    if (file->was_overtaken) {
        const struct text_change change = { .path = file->path, .was = buf_text(&kept), .is = buf_text(&now) };

        /* Its own write may lie before every state that is kept, and this change be a third edit's. */
        file->is_in_doubt = proposal_evidence(edit, &change) != EVIDENCE_MADE;
    }
    if (!file->is_in_doubt && find_original(&original, buf_text(&kept), buf_text(&now), account) &&
        !reads_the_same(buf_text(&original), buf_text(&kept))) {
        const struct text_change change = { .path = file->path, .was = buf_text(&kept), .is = buf_text(&original) };
        enum evidence evidence = evidence_of_edits(edits, edit, file, &change);

        /* Another edit that has been made will find nothing left to store, so its change stays in this one. */
        file->is_in_doubt = evidence == EVIDENCE_UNCLEAR;
        if (evidence == EVIDENCE_NONE)
            keep_instead(folder, file, &original);
    }
}

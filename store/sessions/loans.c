#include "store/sessions/loans.h"

#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/os/sha256.h"
#include "base/path.h"

#define LOANS "loans"
#define TARGET "target"
#define NOTE "path"

static int make_record(int folder, const char *path, const char *target)
{
    char of_path[HASH_SIZE], hash[HASH_SIZE], name[sizeof(LOANS "/") + HASH_SIZE];

    sha256_hex("", path, strlen(path), of_path);
    sha256_hex(of_path, target, strlen(target), hash);
    snprintf(name, sizeof(name), LOANS "/%.32s", hash);
    return make_below(folder, name);
}

/* One that is there has the same text, as the record is named after it. `record` may be an error. */
static int add_link(int record, const char *name, const char *text)
{
    if (record < 0)
        return record;
    if (symlinkat(text, record, name) < 0 && errno != EEXIST)
        return last_error();
    return 0;
}

int session_loan_pin_link(int folder, const char *path, const char *target)
{
    auto_close int record = make_record(folder, path, target);
    int r = add_link(record, TARGET, target);

    if (r < 0)
        return r;
    return or_errno(openat(record, TARGET, O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

int session_loan_note(int folder, const char *path, const char *target)
{
    auto_close int record = make_record(folder, path, target);

    return add_link(record, NOTE, path);
}

void session_loan_forget(int folder, const char *path, const char *target)
{
    auto_close int record = make_record(folder, path, target);

    if (record >= 0)
        unlinkat(record, NOTE, 0);
}

int session_loans_list(int folder, struct strv *paths, struct strv *targets)
{
    auto_strv names = { 0 };
    int r = list_folder_at(folder, LOANS, &names);

    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *name = path_join(LOANS, names.items[i]);
        auto_close int record = name ? pin_below(folder, name) : -ENOMEM;
        char path[PATH_MAX], target[PATH_MAX];

        if (record < 0 || read_link_at(record, NOTE, path, sizeof(path)) < 0)
            continue;
        if (read_link_at(record, TARGET, target, sizeof(target)) < 0)
            *target = '\0';
        if (strv_add(paths, path) < 0 || strv_add(targets, target) < 0)
            r = -ENOMEM;
    }
    return r == -ENOENT ? 0 : r;
}

#include "store/state_files.h"

#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"
#include "store/layout.h"

#define MAX_CIRCUMSTANCES 4096

bool self_check_has_passed(const struct world *world, const char *circumstances)
{
    auto_free char *path = state_file_path(world, SELF_CHECK_FILE);
    auto_buf stored = { 0 };

    if (!path || read_file_at(AT_FDCWD, path, MAX_CIRCUMSTANCES, &stored) < 0)
        return false;
    return text_equal(buf_text(&stored), circumstances);
}

void self_check_remember(const struct world *world, const char *circumstances)
{
    auto_close int folder = state_open_folder(world, "", true);

    if (folder < 0)
        return;
    if (circumstances)
        replace_file_at(folder, SELF_CHECK_FILE, circumstances, strlen(circumstances), 0600);
    else
        unlinkat(folder, SELF_CHECK_FILE, 0);
}

int report_file_name(const struct world *world, char **ret)
{
    auto_close int folder = state_open_folder(world, "", true);
    char name[80], *path;

    if (folder < 0)
        return folder;
    snprintf(name, sizeof(name), "report-%ld-%s.json", (long)getpid(), timestamp().text);
    path = state_file_path(world, name);
    if (!path)
        return -ENOMEM;
    *ret = path;
    return 0;
}

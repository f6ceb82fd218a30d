/* A patch of an edit tool. No line that starts as a file's header does may be passed over. */
#include "app/hook/edit_patch.h"
#include "base/cleanup.h"
#include "tests/fuzz/fuzz.h"

static void check_headers(const char *patch, const char *header, const struct strv *names)
{
    for (const char *at = patch; (at = strstr(at, header)); at++) {
        const char *name = at + strlen(header);
        auto_free char *trimmed = trimmed_name(name, strcspn(name, "\n"));

        require(trimmed && strv_contains(names, trimmed));
    }
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_strv written = { 0 }, removed = { 0 };
    struct error error = { "" };

    (void)length;
    if (patch_read_names(bytes, &written, &removed, &error) < 0) {
        require(*error.text);
        return;
    }
    require(written.count + removed.count > 0 && written.count + removed.count <= MAX_PATCH_FILES);
    check_headers(bytes, "\n*** Add File:", &written);
    check_headers(bytes, "\n*** Update File:", &written);
    check_headers(bytes, "\n*** Move to:", &written);
    check_headers(bytes, "\n*** Delete File:", &removed);
}

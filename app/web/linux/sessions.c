/* The sessions of the isolated modes, as `stile session` has them. */
#include <limits.h>

#include "app/actions/linux/file_change.h"
#include "app/actions/linux/session_work.h"
#include "app/web/linux/file_page.h"
#include "app/web/linux/handlers.h"
#include "base/io.h"
#include "base/os/sha256.h"
#include "base/text.h"
#include "supervisor/setup/host_world.h"

/* Of the changes that need a second look, and of the others. More are only counted. */
#define MAX_PREVIEWED 500

int get_sessions(struct call *call, struct error *error)
{
    auto_world world = { 0 };
    auto_json *sessions = NULL;
    int r = host_world(&world, error);

    if (r < 0)
        return r;
    r = sessions_describe(&world, &sessions, error);
    if (r < 0)
        return r;
    return call_reply(call, error, "{sO}", "sessions", sessions);
}

static int open_named(struct call *call, struct session *session, struct error *error)
{
    auto_world world = { 0 };
    const char *name;
    int r = call_require(call, "name", &name, error);

    if (r < 0)
        return r;
    r = host_world(&world, error);
    if (r < 0)
        return r;
    return session_open(session, &world, name, false, error);
}

static json_t *describe_change(const struct session_change *change, const struct policy *policy)
{
    const struct rule *protection = protection_of_change(policy, change);
    json_t *file = session_change_to_json(change);

    json_object_set_new(file, "isFolder", json_boolean(session_change_is_of_folder(change)));
    if (protection)
        json_object_update_new(file, json_pack("{so sb}", "protection", json_bytes(protection->why), "isNeverApplied",
                                               protection->origin == ORIGIN_ALWAYS));
    return file;
}

static void add_change(struct file_page *page, const struct session *session, const struct session_change *change,
                       const struct policy *policy)
{
    auto_comparison comparison = file_page_comparison(page);
    json_t *file = describe_change(change, policy);
    char target[PATH_MAX];
    int r = 0;

    if (comparison.program)
        r = session_compare(&comparison, session, change, change->path);
    if (r < 0)
        json_object_set_new(file, "notes",
                            json_pack("[o]", json_sprintf("its contents cannot be shown: %s", strerror(-r))));
    if (S_ISLNK(change->after) && read_link_at(session->folder, change->upper, target, sizeof(target)) == 0)
        json_object_set_new(file, "target", json_bytes(target));
    if (change->reowned)
        json_object_set_new(file, "owner", json_sprintf("%u:%u", change->owner, change->group));
    json_object_update_new(file, json_pack("{so* so* so*}", "oldMode", mode_to_json(change->before), "mode",
                                           mode_to_json(change->after), "diff", json_bytes(comparison.text.data)));
    file_page_add(page, file, &comparison);
}

int get_session(struct call *call, struct error *error)
{
    auto_session session = { 0 };
    auto_session_changes changes = { 0 };
    auto_setup setup = { 0 };
    auto_file_page page = { 0 };
    int r = open_named(call, &session, error);

    if (r < 0)
        return r;
    r = session_load_changes(&session, &changes, error);
    if (r < 0)
        return r;
    r = session_load_setup(&setup, &session, error);
    if (r < 0)
        return r;
    file_page_open(&page, call);
    for (size_t i = 0; i < changes.count; i++)
        if (file_page_takes_next(&page))
            add_change(&page, &session, &changes.items[i], &setup.policy);
    return file_page_reply(&page, call, error);
}

static int take_named(struct call *call, struct session *session, struct error *error)
{
    int r = open_named(call, session, error);

    if (r < 0)
        return r;
    return session_take(session, error);
}

static void add_version(struct buf *versions, int folder, const char *path)
{
    struct stat st;

    if (path && fstatat(folder, path, &st, AT_SYMLINK_NOFOLLOW) == 0)
        buf_printf(versions, " %lld %lld.%ld", (long long)st.st_size, (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

/* What would be applied, with what needs a second look first. The digest tells both sides of each of those changes. */
static json_t *make_preview(const struct apply_order *order)
{
    auto_json *files = json_array(), *plain = json_array();
    auto_buf versions = { 0 };
    char digest[HASH_SIZE];
    json_int_t count = 0, conflicts = 0;

    for (size_t i = 0; i < order->changes.count; i++) {
        const struct session_change *change = &order->changes.items[i];
        json_t *list = plain;

        if (!apply_would_make(&order->request, change))
            continue;
        count++;
        conflicts += change->conflicts;
        buf_printf(&versions, "\n%zu %s", strlen(change->path), change->path);
        add_version(&versions, order->request.session->folder, change->upper);
        add_version(&versions, AT_FDCWD, change->path);
        if (change->conflicts || protection_of_change(&order->setup.policy, change))
            list = files;
        if (json_array_size(list) < MAX_PREVIEWED)
            json_array_append_new(list, describe_change(change, &order->setup.policy));
    }
    if (versions.failed || json_array_extend(files, plain) < 0)
        return NULL;
    sha256_hex("", buf_text(&versions), versions.length, digest);
    return json_pack("{sO sI sI ss}", "files", files, "total", count, "conflictCount", conflicts, "digest", digest);
}

static int prepare_order(struct call *call, struct session *session, struct apply_order *order, struct error *error)
{
    auto_strv paths = { 0 };
    int r = call_paths(call, &paths, error);

    if (r < 0)
        return r;
    r = take_named(call, session, error);
    if (r < 0)
        return r;
    return apply_order_prepare(order, session, strv_items(&paths), error);
}

int post_session_preview(struct call *call, struct error *error)
{
    auto_session session = { 0 };
    auto_apply_order order = { 0 };
    int r = prepare_order(call, &session, &order, error);

    if (r < 0)
        return r;
    return call_reply(call, error, "o", make_preview(&order));
}

int post_session_apply(struct call *call, struct error *error)
{
    auto_session session = { 0 };
    auto_apply_order order = { 0 };
    auto_json *preview = NULL;
    int r = prepare_order(call, &session, &order, error);

    if (r < 0)
        return r;
    preview = make_preview(&order);
    if (!preview || !text_equal(json_text(preview, "digest"), json_text(call->given, "digest")))
        return fail(error, -ESTALE, "things have changed since the preview, so nothing was applied");
    r = apply_order_serve(&order, call_flag(call, "force"), error);
    if (r < 0)
        return r;
    return call_reply(call, error, "{sb}", "isWhole", r == 0);
}

int post_session_remove(struct call *call, struct error *error)
{
    auto_session session = { 0 };
    int r = take_named(call, &session, error);

    if (r < 0)
        return r;
    r = session_remove(&session);
    if (r < 0)
        return fail_with_cause(error, r, "cannot remove the session %s", session_name(&session));
    return 0;
}

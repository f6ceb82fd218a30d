/* The sessions of the isolated modes, as `stile session` has them. */
#include <limits.h>

#include "app/actions/linux/session_work.h"
#include "app/web/linux/file_page.h"
#include "app/web/linux/handlers.h"
#include "base/io.h"
#include "store/sessions/apply.h"
#include "supervisor/setup/host_world.h"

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

static json_t *mode_text(mode_t mode)
{
    if (!mode)
        return NULL;
    return json_sprintf("%06o", mode);
}

static void add_change(struct file_page *page, const struct session *session, const struct session_change *change,
                       const struct policy *policy)
{
    auto_comparison comparison = file_page_comparison(page);
    const struct rule *protection = protection_of_change(policy, change);
    json_t *file = session_change_to_json(change);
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
    if (protection)
        json_object_update_new(file, json_pack("{so sb}", "protection", json_bytes(protection->why), "isNeverApplied",
                                               protection->origin == ORIGIN_ALWAYS));
    json_object_update_new(file, json_pack("{sb so* so* so*}", "isFolder", session_change_is_of_folder(change),
                                           "oldMode", mode_text(change->before), "mode", mode_text(change->after),
                                           "diff", json_bytes(comparison.text.data)));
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

int post_session_apply(struct call *call, struct error *error)
{
    auto_session session = { 0 };
    auto_strv paths = { 0 };
    int r = call_paths(call, &paths, error);

    if (r < 0)
        return r;
    r = take_named(call, &session, error);
    if (r < 0)
        return r;
    r = session_apply_paths(&session, strv_items(&paths), call_flag(call, "force"), error);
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

#include "app/web/call.h"

#include "base/path.h"
#include "base/text.h"
#include "store/log/records.h"
#include "supervisor/setup/host_world.h"

void call_free(struct call *call)
{
    json_decref(call->reply);
    strv_free(&call->texts);
}

const char *call_text(struct call *call, const char *name)
{
    if (!*json_text(call->given, name))
        return NULL;
    /* A text that is left out could widen what the call does. */
    if (strv_adopt(&call->texts, json_to_bytes(json_object_get(call->given, name))) < 0)
        abort();
    return call->texts.items[call->texts.count - 1];
}

int call_require(struct call *call, const char *name, const char **ret, struct error *error)
{
    const char *text = call_text(call, name);

    if (!text)
        return fail(error, -EINVAL, "the request has no \"%s\"", name);
    *ret = text;
    return 0;
}

size_t call_count(struct call *call, const char *name)
{
    return strtoul(text_or(call_text(call, name), "0"), NULL, 10);
}

bool call_flag(const struct call *call, const char *name)
{
    return json_is_true(json_object_get(call->given, name));
}

int call_paths(const struct call *call, struct strv *paths, struct error *error)
{
    const json_t *given = json_object_get(call->given, "paths");

    if (!given)
        return 0;
    if (json_to_words(given, paths) < 0 || !paths->count || paths->count != json_array_size(given))
        return fail(error, -EINVAL, "\"paths\" takes a list of at least one path");
    for (size_t i = 0; i < paths->count; i++)
        if (*paths->items[i] != '/')
            return fail(error, -EINVAL, "%.200s is no absolute path", paths->items[i]);
    return 0;
}

int call_enter_project(struct call *call, struct error *error)
{
    const char *project = call_text(call, "project");
    auto_world world = { 0 };
    int r;

    if (project && *project != '/')
        return fail(error, -EINVAL, "%.200s is no absolute path", project);
    if (!project || chdir(project) < 0) {
        if (chdir("/") < 0)
            return fail_with_cause(error, last_error(), "cannot leave the working directory");
        return 0;
    }
    r = host_world(&world, error);
    if (r < 0)
        return r;
    /* Runs in the home folder, and above it, have no project. */
    if (!path_within(world.home, project))
        call->projects[0] = (char *)project;
    return 0;
}

int call_load_projects(struct call *call, struct setup *setup, struct error *error)
{
    struct setup_request request = call_setup_request(call);
    int r = call_enter_project(call, error);

    if (r < 0)
        return r;
    return setup_load_projects(setup, &request, error);
}

int call_reply(struct call *call, struct error *error, const char *format, ...)
{
    json_t *members;
    va_list args;

    va_start(args, format);
    members = json_vpack_ex(NULL, 0, format, args);
    va_end(args);
    if (json_object_update_new(call->reply, members) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot make the reply");
    return 0;
}

void add_command_line(json_t *object, const json_t *record)
{
    auto_buf line = { 0 };

    record_command_line(&line, record);
    json_object_set_new(object, "command", json_bytes(buf_text(&line)));
}

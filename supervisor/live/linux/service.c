#include "supervisor/live/linux/service.h"

#include "supervisor/live/linux/describe.h"
#include "supervisor/live/linux/stop.h"
#include "supervisor/platform.h"

/* The stile that is called inside a run need not be the one that started it. */
#define PROTOCOL_VERSION 1

/* The asking run is of no interest while it is nothing but the command that asks. */
static bool is_listed(const struct live_scope *scope, const struct live_run *run, bool of_every_project)
{
    if (!run->is_of_project && !of_every_project)
        return false;
    if (!run->is_asking || run->listeners.count)
        return true;
    for (size_t i = 0; i < run->processes.count; i++)
        if (!live_scope_depends_on(scope, run->processes.items[i].id.pid))
            return true;
    return false;
}

static json_t *describe_chosen(const struct live_scope *scope, const struct live_runs *runs)
{
    auto_json *list = json_array();

    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].is_chosen && json_array_append_new(list, live_run_to_json(scope, &runs->items[i])) < 0)
            return NULL;
    return json_pack("{sO}", "runs", list);
}

static void stop_chosen(const struct live_scope *scope, struct live_runs *runs, int port, json_t *reply)
{
    const json_t *described = json_object_get(reply, "runs");

    live_stop(scope, runs, port);
    for (size_t i = 0, at = 0; i < runs->count; i++)
        if (runs->items[i].is_chosen)
            json_object_set_new(json_array_get(described, at++), "ended", json_boolean(runs->items[i].has_ended));
    if (port && live_port_is_held(port) > 0)
        json_object_set_new(reply, "portHeld", json_true());
}

static int serve(const struct live_scope *scope, const struct live_request *request, json_t **ret, struct error *error)
{
    auto_live_runs runs = { 0 };
    json_t *reply;
    int r = live_runs_find(scope, &runs);

    if (r < 0)
        return fail_with_cause(error, r, "cannot look for live runs in /proc");
    r = live_runs_add_listeners(&runs);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the ports in /proc/net");
    if (request->stops)
        r = live_choose(scope, &request->choice, &runs, error);
    if (r < 0)
        return r;
    for (size_t i = 0; !request->stops && i < runs.count; i++)
        runs.items[i].is_chosen = is_listed(scope, &runs.items[i], request->of_every_project);
    reply = describe_chosen(scope, &runs);
    if (!reply)
        return fail_with_cause(error, -ENOMEM, "cannot describe the live runs");
    if (request->stops)
        stop_chosen(scope, &runs, request->choice.port, reply);
    *ret = reply;
    return 0;
}

static int serve_json(const struct live_scope *scope, json_t *sent, json_t **ret, struct error *error)
{
    auto_free char *run = json_to_bytes(json_object_get(sent, "run"));
    auto_free char *task = json_to_bytes(json_object_get(sent, "task"));
    struct live_request request = { .choice = { .run = run, .task = task } };
    const char *checked;
    int version, stops;

    if (json_unpack(sent, "{si sb si s?s s?s !}", "version", &version, "stop", &stops, "port", &request.choice.port,
                    "run", &checked, "task", &checked) < 0 ||
        version != PROTOCOL_VERSION)
        return fail(error, -EINVAL, "this run was started by another version of stile, which cannot take the request");
    /* A name that is lost would mean all runs. */
    if ((json_object_get(sent, "run") && !run) || (json_object_get(sent, "task") && !task))
        return fail_with_cause(error, -ENOMEM, "cannot read the request");
    request.stops = stops;
    return serve(scope, &request, ret, error);
}

int live_serve_text(const struct live_scope *scope, const char *text, struct buf *reply)
{
    auto_json *sent = json_loads(text, 0, NULL);
    auto_json *answer = NULL;
    struct error error;
    int r = serve_json(scope, sent, &answer, &error);

    if (r < 0)
        answer = json_pack("{so sb}", "error", json_bytes(error.text), "nothing", r == -ESRCH);
    if (!answer)
        return -ENOMEM;
    return json_add_line(reply, answer);
}

static int send_request(const struct live_request *request, struct buf *reply)
{
    const struct live_choice *choice = &request->choice;
    auto_json *sent =
        json_pack("{si sb si}", "version", PROTOCOL_VERSION, "stop", request->stops, "port", choice->port);
    auto_buf text = { 0 };

    if (choice->run && json_object_set_new(sent, "run", json_bytes(choice->run)) < 0)
        return -ENOMEM;
    if (choice->task && json_object_set_new(sent, "task", json_bytes(choice->task)) < 0)
        return -ENOMEM;
    if (!sent || json_add_line(&text, sent) < 0)
        return -ENOMEM;
    return backend.send_request(buf_text(&text), reply);
}

static int call_supervisor(const struct live_request *request, json_t **ret, struct error *error)
{
    auto_free char *failure = NULL;
    auto_json *answer = NULL;
    auto_buf reply = { 0 };
    int r = send_request(request, &reply);

    if (r == -EINVAL)
        return fail(error, r, "this run was started by an older stile, which cannot take the request");
    if (r == -EACCES)
        return fail(error, r, "only the user who started this run may list or stop runs from inside it");
    if (r < 0)
        return fail(error, -EIO, "this run's supervisor did not take the request: %s", strerror(-r));
    answer = json_loadb(reply.data, reply.length, 0, NULL);
    failure = json_to_bytes(json_object_get(answer, "error"));
    if (failure)
        return fail(error, json_is_true(json_object_get(answer, "nothing")) ? -ESRCH : -EINVAL, "%s", failure);
    if (!json_is_array(json_object_get(answer, "runs")))
        return fail(error, -EIO, "cannot read the reply of this run's supervisor");
    *ret = json_incref(answer);
    return 0;
}

int live_call(const struct live_request *request, json_t **ret, struct error *error)
{
    auto_setup setup = { 0 };
    int r;

    if (inside_sandbox())
        return call_supervisor(request, ret, error);
    r = setup_load_projects(&setup, &(struct setup_request){ 0 }, error);
    if (r < 0)
        return r;
    return serve(&(struct live_scope){ .setup = &setup, .caller = getpid() }, request, ret, error);
}

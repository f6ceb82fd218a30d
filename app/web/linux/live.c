/* The live runs, as `stile ps` and `stile stop` have them. */
#include "app/web/linux/handlers.h"
#include "supervisor/live/linux/service.h"

int get_live(struct call *call, struct error *error)
{
    auto_json *reply = NULL;
    const json_t *runs;
    int r = live_call(&(struct live_request){ .of_every_project = true }, &reply, error);

    if (r < 0)
        return r;
    runs = json_object_get(reply, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *processes = json_object_get(json_array_get(runs, i), "processes");

        for (size_t j = 0; j < json_array_size(processes); j++)
            add_command_line(json_array_get(processes, j), json_array_get(processes, j));
    }
    return call_reply(call, error, "O", reply);
}

int post_stop(struct call *call, struct error *error)
{
    struct live_request request = { .stops = true };
    auto_json *reply = NULL;
    int r = call_require(call, "run", &request.choice.run, error);

    if (r < 0)
        return r;
    r = live_call(&request, &reply, error);
    if (r < 0)
        return r;
    return call_reply(call, error, "O", reply);
}

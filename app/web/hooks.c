/* Which agents' hooks are in place. */
#include "app/web/handlers.h"
#include "base/text.h"

int get_hooks(struct call *call, struct error *error)
{
    int r = call_enter_project(call, error);

    if (r < 0)
        return r;
    return call_reply(call, error, "{so so}", "agents", call->hooks->list_agents(), "installed", call->hooks->check());
}

int post_hooks(struct call *call, struct error *error)
{
    const char *action = json_text(call->given, "action");
    char *operands[] = { (char *)action, (char *)json_text(call->given, "agent"), NULL };
    int r = call_enter_project(call, error);

    if (r < 0)
        return r;
    if (!word_in_list(action, "install uninstall"))
        return fail(error, -EINVAL, "\"action\" takes install or uninstall");
    r = call->hooks->change(&(struct arguments){ .operands = operands }, error);
    if (r < 0)
        return r;
    return 0;
}

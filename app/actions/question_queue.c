#include "app/actions/question_queue.h"

#include "store/queue/queue.h"
#include "supervisor/setup/host_world.h"

int open_question_queue(struct world *world, struct error *error)
{
    int r = host_world(world, error);

    if (r < 0)
        return r;
    r = queue_open(world, true);
    if (r < 0)
        return fail_with_cause(error, r, "cannot open the queue of questions in stile's state folder");
    return r;
}

#include "supervisor/limits/findings.h"

#include "policy/settings/numbers.h"
#include "supervisor/limits/cgroup.h"

json_t *limits_examine(void)
{
    static const struct limits trial = { .memory = SMALLEST_SIZE, .processes = 1, .threads = 1 };
    auto_cgroup cgroup = NO_CGROUP;
    struct cgroup_parent parent;
    struct error why;

    if (cgroup_parent_find(&parent, &why) < 0 || cgroup_make(&parent, &trial, &cgroup, &why) < 0)
        return json_pack("{ss so}", "means", "sampling", "reason", json_bytes(why.text));
    cgroup_remove(&cgroup);
    return json_pack("{ss so}", "means", "cgroup", "cgroup", json_bytes(parent.path));
}

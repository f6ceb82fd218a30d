#include "supervisor/state/shared.h"

#include <sys/mman.h>

#include "base/os/shared_lock.h"

struct run_shared *run_shared_map(void)
{
    struct run_shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED)
        return NULL;
    shared_lock_init(&shared->journal.lock);
    tally_init(&shared->denials);
    tally_init(&shared->skipped);
    tally_init(&shared->rolled_back);
    return shared;
}

void run_shared_unmap(struct run_shared *shared)
{
    if (shared)
        munmap(shared, sizeof(*shared));
}

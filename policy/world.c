#include "policy/world.h"

void world_free(struct world *world)
{
    free((char *)world->home);
    free((char *)world->cwd);
    strv_free(&world->untrusted);
    strv_free(&world->env_file_secrets);
    free(world->settings);
    free(world->other_settings);
}

void warn_nobody(const char *format, ...)
{
    (void)format;
}

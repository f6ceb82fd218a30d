/* The files that stile is installed as. Whoever replaced one would run outside the sandbox, so no run may write any. */
#pragma once

#include "base/strv.h"

/*
 * Appends the paths for a stile at `program`: itself, and wherever its helpers are looked for. For the npm package,
 * also all of that and the links that npm makes to it. For one from a tarball or from npm, also each stile on the PATH.
 */
int installation_list_files(const char *program, struct strv *files);

/* Whether `program` lies in the cache of npx, from where it may be removed at any time. */
bool installation_is_in_npx_cache(const char *program);

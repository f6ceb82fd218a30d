/* The files that stile is installed as. Whoever replaced one would run outside the sandbox, so no run may write any. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/*
 * Appends the paths for a stile at `program`: itself, and wherever its helpers are looked for. For the npm package,
 * also all of that and the links that npm makes to it. For one from a tarball or from npm, also each stile on the PATH.
 */
int installation_list_files(const char *program, struct strv *files);

enum lodging {
    LODGING_CACHE,   /* of npx or the like, from where it may be removed at any time */
    LODGING_PROJECT, /* in a project's node_modules */
    LODGING_LASTING,
};

enum lodging installation_lodging(const char *program);

/*
 * pnpm and Bun install hard links to the files in their stores, which runs may write. This gives the running npm
 * package's code files of their own. Call it outside the sandbox.
 */
int installation_unshare(struct error *error);

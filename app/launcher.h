/* What the npm package's launcher, packaging/npm/launcher.sh, hands to the native program. */
#pragma once

/* Puts back the variables that the launcher's shell has dropped. */
int launcher_restore_variables(void);

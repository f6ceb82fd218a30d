/* Sets up the one device of a container's network namespace. */
#pragma once

/* Call it in the new namespace, with the rights that came with it. */
int loopback_bring_up(void);

/* macOS has neither undo nor the isolated modes. */
#include "app/web/call.h"

const struct route system_routes[] = { { 0 } };

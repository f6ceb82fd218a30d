/* The instructions of the unwinder's filter. */
#pragma once

#include "base/os/linux/allow_rules.h"

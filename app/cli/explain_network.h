/* The part of stile explain that lists the rules for hosts, and what holds for all others. */
#pragma once

#include "policy/settings/setup.h"

int explain_network(const struct setup *setup, bool json);

/* Puts a request's target to the relay's judge. */
#pragma once

#include "policy/net/authority.h"
#include "supervisor/net/proxy_relay.h"

/* `ret` is the target as the judge has left it, whatever the verdict. It may borrow from `asked`. */
bool proxy_target_is_allowed(const struct proxy_judge *judge, int client, const struct authority *asked,
                             struct proxy_target *ret);

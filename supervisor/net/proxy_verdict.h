/* Puts a request's target to the relay's judge. */
#pragma once

#include "policy/net/authority.h"
#include "supervisor/net/proxy_link.h"

/* `ret` is the target as the judge has left it, whatever the verdict. It may borrow from `asked`. */
bool proxy_target_is_allowed(struct proxy_link *link, const struct authority *asked, struct proxy_target *ret);

/* Tells the judge of a request whose target cannot be told. */
void proxy_note_unreadable(const struct proxy_link *link, const char *why);

/* The addresses of repositories, as git takes them apart. */
#pragma once

#include <stdbool.h>

/* Whether git reaches `url` by a transport of its own, and hands no part of it to a program as an option. */
bool git_url_is_harmless(const char *url);

/* The path within `url`, if that is a local path or a file:// URL. Else NULL. */
const char *git_url_local_path(const char *url);

/* Carries what a client has set on an internet socket over to another of the same kind. */
#pragma once

/* An option that either socket refuses is left out. */
void socket_options_copy(int from, int to);

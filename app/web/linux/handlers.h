/* The requests of the page that need undo, the isolated modes or a supervisor. */
#pragma once

#include "app/web/call.h"

call_handler get_changes;
call_handler post_preview;
call_handler post_undo;

call_handler get_live;
call_handler post_stop;

call_handler get_sessions;
call_handler get_session;
call_handler post_session_preview;
call_handler post_session_apply;
call_handler post_session_remove;

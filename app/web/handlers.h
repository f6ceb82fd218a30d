/* The requests of the page that every system can serve. */
#pragma once

#include "app/web/call.h"

call_handler get_questions;
call_handler post_answer;

call_handler get_projects;
call_handler get_activity;
call_handler get_timeline;
call_handler get_audit;

call_handler get_settings;
call_handler post_settings;
call_handler post_try;

call_handler get_hooks;
call_handler post_hooks;

store_sources += files('hook_state.c')

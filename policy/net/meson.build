policy_sources += files('control_sockets.c')

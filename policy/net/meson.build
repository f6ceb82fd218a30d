policy_sources += files('control_sockets.c', 'host_rule.c', 'host_rules.c')

policy_sources += files('authority.c', 'control_sockets.c', 'host_rule.c', 'host_rules.c', 'proxies.c')

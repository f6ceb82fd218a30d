policy_sources += files(
  'authority.c',
  'control_sockets.c',
  'host_lists.c',
  'host_rule.c',
  'host_rules.c',
  'hosts_file.c',
  'name_sources.c',
  'proxies.c',
  'resolver.c',
)

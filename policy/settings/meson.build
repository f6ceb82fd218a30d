policy_sources += files(
  'build.c',
  'entry_rules.c',
  'file.c',
  'host_warnings.c',
  'hosts.c',
  'hosts_on_macos.c',
  'json_cursor.c',
  'keys.c',
  'limits.c',
  'numbers.c',
  'sections.c',
  'settings.c',
  'setup.c',
  'spelling.c',
)
subdir('foreign')

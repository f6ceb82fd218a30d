app_linux_sources += files(
  'cmd_diff.c',
  'cmd_dns_reader.c',
  'cmd_ps.c',
  'cmd_session.c',
  'cmd_stop.c',
  'cmd_undo.c',
  'commands.c',
  'live_wording.c',
  'session_diff.c',
)

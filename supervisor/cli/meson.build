supervisor_sources += files(
  'cmd_allow.c',
  'cmd_check.c',
  'cmd_doctor.c',
  'cmd_explain.c',
  'cmd_log.c',
  'cmd_queue.c',
  'cmd_run.c',
  'commands.c',
  'help.c',
  'options.c',
)
linux_sources += files('cmd_diff.c', 'cmd_session.c', 'cmd_undo.c', 'undo_words.c')

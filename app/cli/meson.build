app_sources += files(
  'cmd_allow.c',
  'cmd_check.c',
  'cmd_doctor.c',
  'cmd_explain.c',
  'cmd_log.c',
  'cmd_queue.c',
  'cmd_run.c',
  'cmd_task.c',
  'log_list.c',
  'log_tree.c',
  'log_verify.c',
  'log_view.c',
  'log_wording.c',
)
subdir('linux')
subdir('macos')

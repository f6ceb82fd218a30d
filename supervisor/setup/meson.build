supervisor_sources += files(
  'debug_output.c',
  'diff_program.c',
  'host_world.c',
  'installation.c',
  'load.c',
  'save.c',
  'settings_edit.c',
  'trusted_program.c',
  'user_settings.c',
)

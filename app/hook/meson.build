app_sources += files(
  'agent.c',
  'claude_rules.c',
  'cmd_hook.c',
  'cmd_run.c',
  'install.c',
  'own_files.c',
  'rewrite.c',
  'tool_call.c',
)

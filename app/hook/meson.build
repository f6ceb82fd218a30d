app_sources += files(
  'agent.c',
  'claude_rules.c',
  'cmd_hook.c',
  'install.c',
  'own_files.c',
  'rewrite.c',
  'run.c',
  'tool_call.c',
)

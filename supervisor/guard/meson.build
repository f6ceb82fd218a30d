supervisor_linux_sources += files(
  'ancestry.c',
  'connections.c',
  'deletions.c',
  'denials.c',
  'execs.c',
  'guard.c',
  'losses.c',
  'requests.c',
  'signing_agent.c',
)

supervisor_linux_sources += files(
  'approvals.c',
  'connections.c',
  'deletions.c',
  'denials.c',
  'execs.c',
  'guard.c',
  'lineage.c',
  'losses.c',
  'stack.c',
)

supervisor_sources += files('stakes.c', 'sweeping.c')
linux_sources += files(
  'approvals.c',
  'connections.c',
  'deletions.c',
  'denials.c',
  'execs.c',
  'guard.c',
  'ignored.c',
  'lineage.c',
  'losses.c',
  'made.c',
  'stack.c',
)

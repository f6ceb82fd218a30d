supervisor_sources += files(
  'answers.c',
  'course.c',
  'history.c',
  'plan.c',
  'report.c',
  'retry.c',
  'run.c',
  'signals.c',
  'standing.c',
  'summary.c',
  'tally.c',
)
linux_sources += files('front.c', 'relay.c', 'supervise.c')
host_sources += files('tree.c')

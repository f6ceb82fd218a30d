supervisor_sources += files(
  'answers.c',
  'course.c',
  'history.c',
  'plan.c',
  'report.c',
  'retry.c',
  'run.c',
  'standing.c',
  'summary.c',
  'tally.c',
)
subdir('linux')
subdir('macos')

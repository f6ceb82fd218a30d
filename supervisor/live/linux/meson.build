supervisor_linux_sources += files(
  'choose.c',
  'describe.c',
  'live_runs.c',
  'notices.c',
  'secrets.c',
  'service.c',
  'stop.c',
)

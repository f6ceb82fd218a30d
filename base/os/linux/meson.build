base_linux_sources += files(
  'host.c',
  'pin.c',
  'process.c',
  'sha256.c',
  'shared_lock.c',
  'terminal_readers.c',
  'ticker.c',
  'tree.c',
)

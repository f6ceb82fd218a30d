base_linux_sources += files(
  'birth.c',
  'copy.c',
  'digest.c',
  'host.c',
  'listeners.c',
  'local_listeners.c',
  'pin.c',
  'proc.c',
  'sha256.c',
  'shared_lock.c',
  'terminal_readers.c',
  'ticker.c',
)

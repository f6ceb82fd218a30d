darwin_libc = files('darwin/libc.c')
base_lib = static_library(
  'base',
  'buf.c',
  'clock.c',
  'error.c',
  'escape.c',
  'io.c',
  'number_map.c',
  'path.c',
  'strv.c',
  system == 'linux' ? 'shared_lock.c' : [darwin_libc, 'darwin/shared_lock.c'],
  include_directories: top,
)
base = declare_dependency(link_with: base_lib, include_directories: top)

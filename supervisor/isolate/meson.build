supervisor_linux_sources += files(
  'container.c',
  'environment.c',
  'git_folders.c',
  'mode.c',
  'mount_tree.c',
  'namespaces.c',
  'quarantine.c',
)

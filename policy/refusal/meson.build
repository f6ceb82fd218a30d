policy_sources += files(
  'advised_paths.c',
  'companions.c',
  'grants.c',
  'guarded_folders.c',
  'harmless.c',
  'host_denial.c',
  'looks.c',
  'names.c',
  'path_search.c',
  'remedies.c',
)

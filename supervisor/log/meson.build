supervisor_sources += files(
  'list.c',
  'masking.c',
  'outline.c',
  'prune.c',
  'pruned_runs.c',
  'reader.c',
  'store.c',
  'verify.c',
  'view.c',
  'wording.c',
  'writer.c',
)
host_sources += files('chain.c')

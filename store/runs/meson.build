store_sources += files('prune.c', 'pruned_runs.c', 'runs.c')

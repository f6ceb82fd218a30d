store_sources += files('index.c', 'prune.c', 'pruned_runs.c', 'run_record.c', 'runs.c')

supervisor_sources += files('attempt.c', 'run.c', 'shared.c')

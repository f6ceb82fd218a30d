supervisor_sources += files('refusals.c', 'summary.c')

supervisor_sources += files('plan.c', 'removal_reach.c', 'targets.c')

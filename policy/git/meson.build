policy_sources += files('config.c', 'dirs.c')

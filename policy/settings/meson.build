policy_sources += files('build.c', 'file.c', 'settings.c', 'setup.c')

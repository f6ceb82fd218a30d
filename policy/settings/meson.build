policy_sources += files('build.c', 'file.c', 'sections.c', 'settings.c', 'setup.c', 'spelling.c')

policy_sources += files('grants.c', 'harmless.c', 'looks.c')

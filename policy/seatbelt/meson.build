policy_sources += files('deep.c', 'filters.c', 'profile.c', 'regex.c', 'steps.c')

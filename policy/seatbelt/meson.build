policy_sources += files('deep.c', 'filters.c', 'hosts.c', 'profile.c', 'regex.c', 'steps.c')

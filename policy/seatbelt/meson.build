policy_sources += files('profile.c', 'regex.c')

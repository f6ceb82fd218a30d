policy_sources += files('harmless.c')

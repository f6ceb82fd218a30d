supervisor_sources += files('describe.c', 'grant.c', 'host.c', 'save.c', 'setup.c', 'user_settings.c')

supervisor_sources += files('describe.c', 'grant.c', 'host_world.c', 'save.c', 'setup.c', 'user_settings.c')

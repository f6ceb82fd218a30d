supervisor_sources += files('platform.c')

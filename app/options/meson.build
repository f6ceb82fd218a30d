app_sources += files('options.c')

app_sources += files('options.c', 'requests.c')

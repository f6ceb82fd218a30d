app_sources += files('given_path.c', 'options.c', 'requests.c')

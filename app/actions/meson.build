app_sources += files('config_value.c', 'config_view.c', 'verdicts.c')
subdir('linux')

app_sources += files('config_value.c', 'config_view.c', 'question_queue.c', 'verdicts.c')
subdir('linux')

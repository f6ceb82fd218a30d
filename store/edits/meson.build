store_sources += files('pending_edit.c')
subdir('linux')

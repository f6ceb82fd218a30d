store_macos_sources += files('run_changes.c')

base_sources += files('signals.c')
subdir('linux')
subdir('macos')

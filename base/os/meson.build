base_sources += files('file_tree.c', 'host.c', 'place.c', 'process.c', 'signals.c', 'tree.c')
subdir('linux')
subdir('macos')

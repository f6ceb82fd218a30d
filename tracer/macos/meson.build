tracer_macos_sources += files('entry.c', 'system.c')

tracer_linux_sources += files('registers.c')

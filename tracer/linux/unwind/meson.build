tracer_linux_sources += files('launch.c', 'maps.c')

# The program stile-unwind. Without libunwind, a stack is its innermost frame alone.
libunwind = dependency('libunwind-generic', required: get_option('unwinder'), static: get_option('static_helpers'))
unwinder_sources = files('confine.c', 'main.c', 'module.c', 'target.c')

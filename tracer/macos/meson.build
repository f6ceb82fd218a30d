tracer_macos_sources += files('backend.c', 'entry.c', 'sandbox_exec.c', 'system.c')

# All but system.c is portable, so that the tests can build it on Linux against a stand-in for that.
seatbelt_sources = files('backend.c', 'entry.c', 'sandbox_exec.c')

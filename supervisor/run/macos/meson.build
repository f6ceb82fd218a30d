supervisor_macos_sources += files('await_command.c', 'runner.c')

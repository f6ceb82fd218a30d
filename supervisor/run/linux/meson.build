supervisor_linux_sources += files('relay.c', 'runner.c', 'supervise.c', 'supervised.c')

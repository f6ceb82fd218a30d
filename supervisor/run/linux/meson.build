supervisor_linux_sources += files('idle_daemons.c', 'own_process.c', 'relay.c', 'runner.c', 'supervise.c', 'supervised.c')

supervisor_linux_sources += files('front.c', 'linux.c', 'linux_doctor.c', 'relay.c', 'supervise.c')

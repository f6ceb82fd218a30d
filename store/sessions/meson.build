store_linux_sources += files('apply.c', 'changes.c', 'session.c')

store_sources += files('queue.c')

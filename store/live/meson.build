store_sources += files('live_log.c')

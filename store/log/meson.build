store_sources += files('masking.c', 'reader.c', 'verify.c', 'writer.c')

store_sources += files('masking.c', 'reader.c', 'records.c', 'verify.c', 'writer.c')

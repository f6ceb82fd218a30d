store_sources += files('host_table.c', 'masking.c', 'reader.c', 'records.c', 'verify.c', 'writer.c')

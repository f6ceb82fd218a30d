policy_sources += files('env_files.c', 'secret_names.c', 'secret_values.c', 'secrets.c')

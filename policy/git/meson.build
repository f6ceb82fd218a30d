policy_sources += files(
  'config.c',
  'config_change.c',
  'config_keys.c',
  'config_text.c',
  'config_url.c',
  'config_version.c',
  'configured.c',
  'copies.c',
  'dirs.c',
  'nested.c',
  'updates.c',
)

supervisor_sources += files(
  'attempt.c',
  'git_question.c',
  'host_question.c',
  'own_daemons.c',
  'run.c',
  'shared.c',
)

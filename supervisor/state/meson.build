supervisor_sources += files('attempt.c', 'git_question.c', 'run.c', 'shared.c')

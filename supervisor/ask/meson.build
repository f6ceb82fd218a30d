supervisor_sources += files(
  'asker.c',
  'consent.c',
  'control.c',
  'keypress.c',
  'prompt.c',
  'prompt_words.c',
  'question.c',
  'removal_reach.c',
  'risk_targets.c',
)

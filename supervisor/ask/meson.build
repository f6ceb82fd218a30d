supervisor_sources += files(
  'answer.c',
  'ask.c',
  'consent.c',
  'control.c',
  'keypress.c',
  'ledger.c',
  'prompt.c',
  'prompt_words.c',
  'question.c',
  'question_json.c',
)

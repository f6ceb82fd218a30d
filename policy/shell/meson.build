policy_sources += files('line.c', 'line_document.c', 'line_word.c')

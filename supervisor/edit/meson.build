supervisor_sources += files('after_tool.c', 'before_tool.c', 'edit_run.c', 'file_states.c', 'judge.c')

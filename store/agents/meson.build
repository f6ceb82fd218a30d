store_sources += files('agent_record.c', 'conversation_folder.c', 'git_answers.c', 'hook_state.c')

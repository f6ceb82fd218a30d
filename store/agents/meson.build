store_sources += files('agent_record.c', 'conversation_folder.c', 'hook_state.c', 'task_answers.c')

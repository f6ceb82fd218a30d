subdir('linux')

subdir('lang')
subdir('reflection')
subdir('platform')

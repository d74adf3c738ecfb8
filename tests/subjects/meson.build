invented_subject = executable('invented', 'invented.c')

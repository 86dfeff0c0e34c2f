# Nothing here is about linecost: see linecost.ini.
project('swap_sort', 'c', default_options: ['buildtype=debugoptimized'])
executable('swap_sort', '../swap_sort.c')

# cmake -B build -DLINECOST=ON && cmake --build build && build/swap_sort && linecost build/swap_sort
cmake_minimum_required(VERSION 4.4)
project(swap_sort C)

# This must come before the targets.
option(LINECOST "Count and time every line" OFF)
if(LINECOST)
  find_program(LINECOST_COMMAND linecost REQUIRED)
  foreach(language C CXX Fortran)
    set(CMAKE_${language}_COMPILER_LAUNCHER "${LINECOST_COMMAND}" cc)
    set(CMAKE_${language}_LINKER_LAUNCHER "${LINECOST_COMMAND}" cc)
  endforeach()
endif()

add_executable(swap_sort ../swap_sort.c)

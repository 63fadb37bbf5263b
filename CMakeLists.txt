cmake_minimum_required(VERSION 3.22)
project(pcsample VERSION 0.1.0 LANGUAGES CXX)

option(PCSAMPLE_WERROR "Treat compiler warnings as errors" OFF)

include(CTest)
include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(base)
add_subdirectory(store)
add_subdirectory(symbolizer)
add_subdirectory(sampler)
add_subdirectory(analysis)
add_subdirectory(report)
add_subdirectory(cli)

if(BUILD_TESTING)
  include(cmake/Cuda.cmake)
  add_subdirectory(kernels)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(bench/reports)
endif()

# Enables CUDA for the sample programs: for the local GPUs, or else for every architecture from
# sm_75 that nvcc offers.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listed RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE listed)
  endif()
  string(REPLACE "." "" listed "${listed}")
  string(REGEX MATCHALL "[0-9]+" offered "${listed}")
  list(REMOVE_DUPLICATES offered)
  foreach(architecture IN LISTS offered)
    if(architecture GREATER_EQUAL 75)
      list(APPEND architectures ${architecture}-real)
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPUs to build the sample programs for")
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)

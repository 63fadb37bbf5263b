set(fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)

# Compiles NAME.sm_N.cubin from fixtures/SOURCE for each architecture. With LINK, that file is
# compiled too, and the two are joined by a device link.
function(add_cubins name source)
  cmake_parse_arguments(arg "" "LINK" "FLAGS;ARCHITECTURES" ${ARGN})
  foreach(architecture IN LISTS arg_ARCHITECTURES)
    set(cubin ${name}.sm_${architecture}.cubin)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${fixtures} OUTPUT_VARIABLE inputs)
    set(flags -cubin -arch=sm_${architecture} --extended-lambda ${arg_FLAGS})
    if(arg_LINK)
      list(APPEND inputs ${fixtures}/${arg_LINK})
      list(APPEND flags -rdc=true -dlink)
    endif()
    add_custom_command(OUTPUT ${cubin}
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} ${inputs} -o ${cubin}
      DEPENDS ${inputs} ${fixtures}/helper.cuh VERBATIM)
    list(APPEND cubins ${cubin})
  endforeach()
  set(cubins ${cubins} PARENT_SCOPE)
endfunction()

set(cubins)
add_cubins(lineinfo planted.cu FLAGS -lineinfo ARCHITECTURES 75 80 90 100 120)
add_cubins(plain planted.cu ARCHITECTURES 90)
add_cubins(debug planted.cu FLAGS -G ARCHITECTURES 80 120)
add_cubins(linked planted.cu LINK second_unit.cu FLAGS -lineinfo ARCHITECTURES 80 90 120)
add_cubins(linked_debug planted.cu LINK second_unit.cu FLAGS -G ARCHITECTURES 90)
# By way of PTX, which is an oracle too.
foreach(architecture 75 80 90 100 120)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/library.sm_${architecture}.ptx)
  add_custom_command(OUTPUT ${ptx}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -lineinfo -arch=sm_${architecture}
      ${fixtures}/library.cu -o ${ptx}
    DEPENDS ${fixtures}/library.cu VERBATIM)
  add_cubins(library ${ptx} FLAGS -lineinfo ARCHITECTURES ${architecture})
endforeach()
add_cubins(triton python/triton.ptx FLAGS -lineinfo ARCHITECTURES 75 90 120)
add_cubins(numba python/numba.ptx FLAGS -lineinfo ARCHITECTURES 75 90 120)
add_custom_target(symbolizer_cubins DEPENDS ${cubins})

pcsample_test(names_test SOURCES names_test.cpp LIBRARIES pcsample_names)

pcsample_test(symbolizer_test
  SOURCES disassembler_test.cpp failures_test.cpp jit_test.cpp lines_test.cpp oracles_test.cpp
    sources_test.cpp
  LIBRARIES pcsample_symbolizer pcsample_store CUDA::nvrtc)
add_dependencies(symbolizer_test symbolizer_cubins causes_cubins)
target_compile_definitions(symbolizer_test PRIVATE
  FIXTURE_DIR="${fixtures}" CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(cubin_app cubin_app.cpp)
target_link_libraries(cubin_app PRIVATE fake_cupti pcsample_base)
target_link_options(cubin_app PRIVATE LINKER:--no-as-needed)

pcsample_test(recorded_sources_test SOURCES recorded_sources_test.cpp LIBRARIES test_support CUDA::nvrtc)
add_dependencies(recorded_sources_test cubin_app)

# Compiles NAME.sm_N.cubin for each architecture, and keeps what ptxas says of it in NAME.sm_N.log.
function(add_reported_cubins name source)
  foreach(architecture IN LISTS ARGN)
    set(stem ${name}.sm_${architecture})
    add_custom_command(OUTPUT ${stem}.cubin BYPRODUCTS ${stem}.log
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin -lineinfo -arch=sm_${architecture} -Xptxas -v
        -I${PROJECT_SOURCE_DIR} -MD -MT ${stem}.cubin -MF ${stem}.d ${source} -o ${stem}.cubin
        2> ${stem}.log || ! ${CMAKE_COMMAND} -E cat ${stem}.log
      DEPENDS ${source} DEPFILE ${stem}.d)
    list(APPEND cubins ${stem}.cubin)
  endforeach()
  set(cubins ${cubins} PARENT_SCOPE)
endfunction()

set(cubins)
add_reported_cubins(shapes ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/shapes.cu 75 80 90 100 120)
add_reported_cubins(asynchronous ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/asynchronous.cu 90a)
add_reported_cubins(pairs ${PROJECT_BINARY_DIR}/kernels/all_pairs.cu 75 90 120)
add_custom_target(causes_cubins DEPENDS ${cubins})

pcsample_test(causes_test
  SOURCES compiled_test.cpp pairs_test.cpp recorded_test.cpp written_test.cpp
  LIBRARIES pcsample_analysis pcsample_store pcsample_symbolizer
  PROPERTIES TIMEOUT 120)
add_dependencies(causes_test causes_cubins)
target_compile_definitions(causes_test PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")

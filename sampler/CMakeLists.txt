# Policy and bookkeeping, which tests drive without CUPTI.
add_library(pcsample_policy STATIC
  call_log.cpp cubin_cache.cpp estimate.cpp gate.cpp gpu_claim.cpp label_table.cpp launch_cost.cpp
  open_labels.cpp pacer.cpp plan.cpp recorder.cpp scatter.cpp trace_builder.cpp usage.cpp)
target_link_libraries(pcsample_policy PUBLIC pcsample_part pcsample_names Threads::Threads)

find_path(CUPTI_INCLUDE_DIR cupti_pcsampling.h REQUIRED
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
add_library(pcsample_cupti_headers INTERFACE)
target_include_directories(pcsample_cupti_headers SYSTEM
  INTERFACE ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})

add_library(pcsample_cuda_api STATIC cuda_api.cpp)
target_link_libraries(pcsample_cuda_api PUBLIC pcsample_base pcsample_cupti_headers ${CMAKE_DL_LIBS})
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
target_compile_definitions(pcsample_cuda_api PRIVATE PCSAMPLE_TOOLKIT="${toolkit}")

add_library(pcsample_sampler MODULE
  activity_tracer.cpp continuous.cpp driver_calls.cpp helper.cpp injection.cpp kokkos.cpp
  launch_meter.cpp nvtx.cpp pc_sampling.cpp sampled_context.cpp sampler.cpp windows.cpp)
target_link_libraries(pcsample_sampler PRIVATE pcsample_policy pcsample_cuda_api)
# It is never unloaded, because its thread and its exit handler outlive the driver's use of it.
target_link_options(pcsample_sampler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--exclude-libs,ALL
  LINKER:-z,nodelete)
set_target_properties(pcsample_sampler PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PCSAMPLE_PRIVATE_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS pcsample_sampler DESTINATION ${PCSAMPLE_PRIVATE_DIR})

add_library(pcsample_launcher STATIC
  console.cpp follower.cpp host_checks.cpp launcher.cpp output_path.cpp program.cpp pulse.cpp
  workspace.cpp)
target_link_libraries(pcsample_launcher PUBLIC pcsample_store pcsample_symbolizer pcsample_report)
target_compile_definitions(pcsample_launcher PUBLIC
  PCSAMPLE_VERSION="${PROJECT_VERSION}"
  PCSAMPLE_PRIVATE_DIR="${PCSAMPLE_PRIVATE_DIR}")

add_executable(pcsample_trial trial.cpp)
target_link_libraries(pcsample_trial PRIVATE pcsample_cuda_api)
set_target_properties(pcsample_trial PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PCSAMPLE_PRIVATE_DIR})
install(TARGETS pcsample_trial DESTINATION ${PCSAMPLE_PRIVATE_DIR})

add_executable(pcsample
  annotate.cpp diff.cpp doctor.cpp main.cpp merge.cpp options.cpp overhead.cpp profile_options.cpp
  record.cpp report.cpp scope_options.cpp symbolize.cpp)
target_link_libraries(pcsample PRIVATE pcsample_launcher CLI11::CLI11)
add_dependencies(pcsample pcsample_sampler pcsample_trial)
install(TARGETS pcsample DESTINATION bin)

add_subdirectory(help)

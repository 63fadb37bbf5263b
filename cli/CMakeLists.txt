add_library(pcsample_launcher STATIC
  console.cpp follower.cpp launcher.cpp output_path.cpp program.cpp workspace.cpp)
target_link_libraries(pcsample_launcher PUBLIC pcsample_store pcsample_symbolizer pcsample_report)
target_compile_definitions(pcsample_launcher PUBLIC
  PCSAMPLE_VERSION="${PROJECT_VERSION}"
  PCSAMPLE_SAMPLER="${PCSAMPLE_PRIVATE_DIR}/$<TARGET_FILE_NAME:pcsample_sampler>")

add_executable(pcsample
  annotate.cpp diff.cpp main.cpp options.cpp overhead.cpp profile_options.cpp record.cpp report.cpp
  symbolize.cpp)
target_link_libraries(pcsample PRIVATE pcsample_launcher CLI11::CLI11)
add_dependencies(pcsample pcsample_sampler)
install(TARGETS pcsample DESTINATION bin)

add_subdirectory(help)

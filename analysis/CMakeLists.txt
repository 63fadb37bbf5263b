add_library(pcsample_analysis STATIC analysis.cpp cost.cpp health.cpp overhead.cpp paired_runs.cpp stalls.cpp)
target_link_libraries(pcsample_analysis PUBLIC pcsample_base PRIVATE pcsample_names)

target_sources(pcsample_analysis PRIVATE
  blame.cpp explainer.cpp flow.cpp kernel.cpp loops.cpp machine_code.cpp sass.cpp tracer.cpp
  work.cpp)
target_link_libraries(pcsample_analysis PRIVATE dep::elf)

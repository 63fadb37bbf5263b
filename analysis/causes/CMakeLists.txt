target_sources(pcsample_analysis PRIVATE
  advice.cpp blame.cpp explainer.cpp flow.cpp kernel.cpp lane_value.cpp loops.cpp machine_code.cpp
  problems.cpp rules.cpp sass.cpp strides.cpp tracer.cpp work.cpp)
target_link_libraries(pcsample_analysis PRIVATE dep::elf)

# Linked into the injected sampler too, so it depends on little.
add_library(pcsample_names STATIC allowlist.cpp kernel_lists.cpp names.cpp regex.cpp stack.cpp)
target_link_libraries(pcsample_names PUBLIC pcsample_base PRIVATE dep::demangle dep::pcre2 Threads::Threads)

# Compiler settings and the output layout, shared by every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The sampler is a shared library made of these static ones.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the install tree's shape, so the program finds its sampler one way in both.
set(PCSAMPLE_PRIVATE_DIR lib/pcsample)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
if(PCSAMPLE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()
add_link_options(LINKER:--as-needed,--gc-sections)

if(PCSAMPLE_SANITIZE)
  set(sanitize -fsanitize=${PCSAMPLE_SANITIZE} -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitize};-gline-tables-only>")
  add_compile_definitions(_GLIBCXX_ASSERTIONS PCSAMPLE_SANITIZED)
  # Older sanitizers fail at random where the kernel spreads position-independent programs widely.
  add_link_options("$<$<LINK_LANGUAGE:CXX>:${sanitize}>"
    "$<$<AND:$<LINK_LANGUAGE:CXX>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:-no-pie>")
else()
  add_link_options(-static-libstdc++ -static-libgcc)
  # A sanitized library gets the sanitizer's symbols from the program.
  string(APPEND CMAKE_MODULE_LINKER_FLAGS " -Wl,-z,defs")
endif()

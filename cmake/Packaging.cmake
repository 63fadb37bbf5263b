# `cpack` in the build folder makes a relocatable tarball and a Debian package.

install(FILES README.md CHANGELOG.md DESTINATION share/doc/pcsample)
install(DIRECTORY docs DESTINATION share/doc/pcsample)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME pcsample-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "PC-sampling hotspot profiler for NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Shows which source lines a CUDA program's GPU time goes to, and why.")
set(CPACK_PACKAGE_CONTACT "The pcsample project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# For add_licences.cmake, which is given only variables that start with CPACK_.
cmake_path(GET demangle_LIBRARY PARENT_PATH llvm)
string(REGEX MATCH "llvm-[0-9]+" llvm ${llvm})
set(CPACK_LINKED_PACKAGES libcli11-dev libdwarf-dev libelf-dev libfmt-dev libpcre2-dev
  libprotozero-dev libsqlite3-dev libstdc++6 libutf8proc-dev libxxhash-dev libzstd-dev ${llvm}-dev
  nlohmann-json3-dev zlib1g-dev)
set(CPACK_BUNDLED_MODULES preact prismjs)
set(CPACK_NODE_MODULES ${PROJECT_BINARY_DIR}/report/page/node_modules)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/add_licences.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

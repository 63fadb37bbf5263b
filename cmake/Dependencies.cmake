# Finds the libraries. Archives are preferred, so that the install tree runs on a host that has
# only CUDA.

find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.8 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Defines dep::NAME from a header and the first library found among LIBRARIES.
function(pcsample_dependency name)
  cmake_parse_arguments(arg "" "HEADER" "LIBRARIES;HINTS;SUFFIXES;NEEDS" ${ARGN})
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  find_path(${name}_INCLUDE_DIR ${arg_HEADER}
    HINTS ${arg_HINTS} PATH_SUFFIXES include ${arg_SUFFIXES} REQUIRED)
  find_library(${name}_LIBRARY NAMES ${arg_LIBRARIES}
    HINTS ${arg_HINTS} PATH_SUFFIXES lib REQUIRED)
  add_library(dep::${name} UNKNOWN IMPORTED)
  set_target_properties(dep::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "${arg_NEEDS}")
endfunction()

find_path(protozero_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)
add_library(dep::protozero INTERFACE IMPORTED)
target_include_directories(dep::protozero INTERFACE ${protozero_INCLUDE_DIR})

file(GLOB llvm_roots /usr/lib/llvm-*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)

pcsample_dependency(zlib HEADER zlib.h LIBRARIES z)
pcsample_dependency(zstd HEADER zstd.h LIBRARIES zstd)
pcsample_dependency(xxhash HEADER xxhash.h LIBRARIES xxhash)
pcsample_dependency(pcre2 HEADER pcre2.h LIBRARIES pcre2-8)
pcsample_dependency(utf8proc HEADER utf8proc.h LIBRARIES utf8proc)
pcsample_dependency(sqlite HEADER sqlite3.h LIBRARIES sqlite3 NEEDS Threads::Threads ${CMAKE_DL_LIBS})
pcsample_dependency(elf HEADER gelf.h LIBRARIES elf NEEDS dep::zlib dep::zstd)
pcsample_dependency(dwarf HEADER libdwarf.h LIBRARIES dwarf
  SUFFIXES libdwarf libdwarf-0 libdwarf-2 NEEDS dep::elf dep::zlib dep::zstd)
pcsample_dependency(demangle HEADER llvm/Demangle/Demangle.h LIBRARIES LLVMDemangle
  HINTS ${llvm_roots})

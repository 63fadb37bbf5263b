# Linked into the injected sampler too, so it depends on little.
add_library(pcsample_names STATIC
  allowlist.cpp kernel_lists.cpp names.cpp own_stack.cpp printed_size.cpp regex.cpp
  separate_code.cpp short_names.cpp)
target_link_libraries(pcsample_names PUBLIC pcsample_base PRIVATE dep::demangle dep::pcre2)

# Bytes in, values out. A target of its own, so that the fuzzer builds no more than this.
add_library(pcsample_parsers STATIC
  cubin.cpp dwarf_file.cpp elf.cpp inlined_calls.cpp line_extensions.cpp line_table.cpp listing.cpp
  redaction.cpp stacks.cpp)
target_link_libraries(pcsample_parsers PUBLIC pcsample_names dep::elf PRIVATE dep::dwarf)

add_library(pcsample_symbolizer STATIC
  disassembler.cpp lines.cpp naming.cpp nvdisasm.cpp sources.cpp stored_cubins.cpp subprocess.cpp
  symbolizer.cpp)
target_link_libraries(pcsample_symbolizer
  PUBLIC pcsample_parsers PRIVATE pcsample_store dep::dwarf Threads::Threads)
set_source_files_properties(nvdisasm.cpp PROPERTIES COMPILE_DEFINITIONS
  "PCSAMPLE_TOOLKIT_BIN_DIR=\"${CUDAToolkit_BIN_DIR}\";PCSAMPLE_PRIVATE_DIR=\"${PCSAMPLE_PRIVATE_DIR}\"")

# Writes the man page into the install tree. CMakeLists.txt sets `program`, `awk` and `help_dir`.
set(manual "${CMAKE_INSTALL_PREFIX}/share/man/man1/pcsample.1")
set(staged "$ENV{DESTDIR}${manual}")
message(STATUS "Installing: ${staged}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env "PCSAMPLE=${program}"
    "${awk}" -f "${help_dir}/manual.awk" "${help_dir}/pcsample.1.in"
  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${staged}" "${text}")
file(CHMOD "${staged}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${manual}")

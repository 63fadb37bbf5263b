# Run by CPack: adds the licences of all that is linked in. One that is missing stops it.
set(folder "${CPACK_TEMPORARY_INSTALL_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
string(APPEND folder /share/doc/pcsample/licences)
file(MAKE_DIRECTORY "${folder}/common")

foreach(package IN LISTS CPACK_LINKED_PACKAGES)
  file(COPY_FILE /usr/share/doc/${package}/copyright "${folder}/${package}")
endforeach()
foreach(module IN LISTS CPACK_BUNDLED_MODULES)
  file(COPY_FILE "${CPACK_NODE_MODULES}/${module}/LICENSE" "${folder}/${module}")
endforeach()
# Debian's files refer to these, and do not repeat them.
foreach(name Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3)
  file(COPY_FILE /usr/share/common-licenses/${name} "${folder}/common/${name}")
endforeach()

# Finds the ANTLR tool and its C++ runtime, and checks that they go together.
# Set ANTLR_EXECUTABLE, ANTLR_INCLUDE_DIR and ANTLR_LIBRARY to use others.
find_program(ANTLR_EXECUTABLE antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)

execute_process(COMMAND ${ANTLR_EXECUTABLE} OUTPUT_VARIABLE antlr_banner ERROR_QUIET)
if(NOT antlr_banner MATCHES "Version ([0-9]+\\.[0-9]+)")
  message(FATAL_ERROR "${ANTLR_EXECUTABLE} does not run. It needs Java.")
endif()
set(antlr_tool ${CMAKE_MATCH_1})

# Runtimes have had Version.h since 4.10, which also changed the generated tables.
if(EXISTS ${ANTLR_INCLUDE_DIR}/Version.h)
  file(STRINGS ${ANTLR_INCLUDE_DIR}/Version.h antlr_minor REGEX "define ANTLRCPP_VERSION_MINOR")
  string(REGEX MATCH "[0-9]+" antlr_minor "${antlr_minor}")
  set(antlr_runtime "4.${antlr_minor}")
elseif(antlr_tool VERSION_LESS 4.10)
  set(antlr_runtime ${antlr_tool})
else()
  set(antlr_runtime "4.9 or older")
endif()
if(NOT antlr_tool STREQUAL antlr_runtime)
  message(FATAL_ERROR "The ANTLR tool is ${antlr_tool}, but its runtime is ${antlr_runtime}. "
                      "Set ANTLR_EXECUTABLE, ANTLR_INCLUDE_DIR and ANTLR_LIBRARY to a matching pair.")
endif()

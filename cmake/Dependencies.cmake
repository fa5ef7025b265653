find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# LLVMSupport is linked statically: the shared libLLVM takes ten times as long to start.
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
add_library(rsl_llvm INTERFACE)
target_include_directories(rsl_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rsl_llvm INTERFACE LLVMSupport)

find_package(Threads REQUIRED)
find_package(TBB REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(pugixml REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)

include(${CMAKE_CURRENT_LIST_DIR}/Antlr.cmake)

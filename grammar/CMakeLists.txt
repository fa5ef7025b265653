set(generated ${PROJECT_BINARY_DIR}/generated/grammar)
set(sources ${generated}/RslParser.cpp)
list(TRANSFORM sources REPLACE "cpp$" "h" OUTPUT_VARIABLE headers)
file(GLOB grammars CONFIGURE_DEPENDS *.g4)

add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND ${ANTLR_EXECUTABLE} -Dlanguage=Cpp -Werror -no-listener -package rsl -o ${generated} RslParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${grammars})

add_custom_target(rsl_grammar_sources DEPENDS ${sources})

add_library(rsl_grammar STATIC ${sources})
add_dependencies(rsl_grammar rsl_grammar_sources)
target_include_directories(rsl_grammar SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated ${ANTLR_INCLUDE_DIR})
target_link_libraries(rsl_grammar PUBLIC ${ANTLR_LIBRARY} Threads::Threads)
# Older tools write u8"" strings where a `char` string is needed.
target_compile_options(rsl_grammar PRIVATE -fno-char8_t -w)

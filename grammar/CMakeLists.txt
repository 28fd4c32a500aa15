find_program(ANTLR4_TOOL antlr4 REQUIRED)
find_package(antlr4-runtime CONFIG REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/grammar)
add_custom_command(
    OUTPUT ${generated}/LayLexer.cpp ${generated}/LayLexer.h ${generated}/LayParser.cpp ${generated}/LayParser.h
    COMMAND ${ANTLR4_TOOL} -Dlanguage=Cpp -Werror -no-listener -no-visitor -package layc_grammar -o ${generated} Lay.g4
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS Lay.g4
    COMMENT "Generating the parser from Lay.g4"
    VERBATIM)

add_library(lay_grammar STATIC ${generated}/LayLexer.cpp ${generated}/LayParser.cpp)
target_include_directories(lay_grammar SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated ${ANTLR4_INCLUDE_DIR})
target_link_libraries(lay_grammar PUBLIC antlr4_shared)
# ANTLR 4.7 writes u8"" literals into std::string.
target_compile_options(lay_grammar PRIVATE -w -fno-char8_t)

option(LAY_WERROR "Treat warnings in the compiler's own source as errors" OFF)

# Constant folding and the interpreter must round exactly as generated code does, hence no contraction.
add_library(lay_options INTERFACE)
target_compile_options(lay_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${LAY_WERROR}>:-Werror>)
target_include_directories(lay_options INTERFACE ${PROJECT_SOURCE_DIR})

# lay_component(NAME dependency...): a library of every .cpp file in and below the current folder.
function(lay_component name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN} PRIVATE $<BUILD_INTERFACE:lay_options>)
endfunction()

# lay_unit_tests(NAME dependency...): a doctest program of every .cpp file in the current folder.
function(lay_unit_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE lay_options lay_test_main ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

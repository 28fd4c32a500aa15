option(LAY_WERROR "Treat warnings in the compiler's own source as errors" OFF)
option(LAY_UNITY "Compile each folder as one translation unit" OFF)

# Constant folding and the interpreter must round exactly as generated code does, hence no contraction.
add_library(lay_options INTERFACE)
target_compile_options(lay_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${LAY_WERROR}>:-Werror>)
if(LAY_UNITY)
    # GCC takes an included .cpp file for a header, whose classes should not hold file-local types.
    target_compile_options(lay_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
target_include_directories(lay_options INTERFACE ${PROJECT_SOURCE_DIR})

# lay_sources(TARGET file...): the project's own C++. With LAY_UNITY the compiler and clang-tidy parse a folder's
# headers just once, so the names in one folder's anonymous namespaces must differ.
function(lay_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:lay_options>)
    set_target_properties(${target} PROPERTIES UNITY_BUILD "${LAY_UNITY}" UNITY_BUILD_MODE GROUP)
    foreach(source ${ARGN})
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# lay_component(NAME dependency...): a library of every .cpp file in and below the current folder.
function(lay_component name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name} STATIC)
    lay_sources(${name} ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# lay_unit_tests(NAME dependency...): a doctest program of every .cpp file in the current folder.
function(lay_unit_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name})
    lay_sources(${name} ${sources})
    target_link_libraries(${name} PRIVATE lay_test_main ${ARGN})
    # Optimizing the assertions takes far longer than running them.
    target_compile_options(${name} PRIVATE -O0)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

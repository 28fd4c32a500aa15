@ layc --manual
complete -p layc

echo '#include "nbody.hpp"
int main() { nbody::Bodies bodies(9); nbody::simulate(bodies); }' >main.cpp
@ --standalone
./a.out

# Building would compile all of Lay again, so this only configures.
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(User CXX)
add_executable(my_app main.cpp)
@ FetchContent_Declare
if(TARGET lay_test_main OR TARGET nbody OR NOT TARGET Lay::formats)
    message(FATAL_ERROR "Lay has brought other targets than those of its package")
endif()
END
"$CMAKE" -G Ninja -S . -B built -DLAY_URL=unused -DFETCHCONTENT_SOURCE_DIR_LAY="$ROOT"

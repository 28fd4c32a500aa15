@ -o nbody.hpp
rm nbody.hpp
cat >main.cpp <<'END'
#include "nbody.hpp"
int main() {
    @ target_in_use
    return target == nullptr;
}
END
build_project <<'END'
find_package(Lay REQUIRED)
@ lay_add_kernels
END
built/my_app

@ LAY_EMULATOR

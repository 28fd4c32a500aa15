cat >drift.lay <<'END'
@ record Particle
END
layc drift.lay --target scalar -o drift.hpp
cat >main.cpp <<'END'
#include <vector>
#include "drift.hpp"
int main() {
    @ of_blocks
    return moved == 1000 && x[999] == 1 ? 0 : 1;
}
END
"$CXX" -std=c++20 -I "$BUILD/include" main.cpp
./a.out

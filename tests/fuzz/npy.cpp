#include "tests/fuzz/data_files.hpp"
#include "tests/fuzz/harness.hpp"

bool layc::fuzz::accepts(std::string_view input) {
    const bool is_vector = reads_as_any(".npy", input, schemas_of_rank(1));
    return reads_as_any(".npy", input, schemas_of_rank(2)) || is_vector;
}

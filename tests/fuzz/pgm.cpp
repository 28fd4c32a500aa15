#include "tests/fuzz/data_files.hpp"
#include "tests/fuzz/harness.hpp"

bool layc::fuzz::accepts(std::string_view input) { return reads_as_any(".pgm", input, schemas_of_rank(2)); }

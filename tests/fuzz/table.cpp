#include "tests/fuzz/data_files.hpp"
#include "tests/fuzz/harness.hpp"

bool layc::fuzz::accepts(std::string_view input) {
    using formats::Scalar;
    std::vector<formats::Schema> schemas = schemas_of_rank(1);
    schemas.push_back(schemas_of_rank(2).front());
    schemas.push_back({.columns = {{"id", Scalar::I32},
                                   {.path = "links", .scalar = Scalar::U8, .is_list = true},
                                   {.path = "hits.e", .scalar = Scalar::F32, .is_list = true},
                                   {.path = "hits.n", .scalar = Scalar::I8, .default_value = 1, .is_list = true}},
                       .name = "rows",
                       .lists = {{"links", 1 << 20, 1, 1}, {"hits", 4, 2, 2}}});
    return reads_as_any(".csv", input, schemas);
}

#include "driver/library/build.hpp"

namespace layc::driver {
namespace {

ArrayKinds kinds_of(const Variant& variant, std::size_t count, const ArrayKinds& known, int threads) {
    ArrayKinds kinds;
    for (std::size_t type = 0; type < count; ++type) {
        StoredType stored(variant.module, static_cast<int>(type));
        const bool is_known = type < known.size() && lie_alike(stored, known[type]->stored());
        kinds.push_back(is_known ? known[type]
                                 : std::make_shared<ArrayKind>(std::move(stored), variant.options.machine, threads));
    }
    return kinds;
}

}  // namespace

Build::Build(Variant variant, std::size_t type_count, const ArrayKinds& known, int threads, const Sources& sources)
    : kinds(kinds_of(variant, type_count, known, threads)),
      counters(std::move(variant.counters)),
      runner(std::move(variant.module), variant.options, threads, sources) {}

}  // namespace layc::driver

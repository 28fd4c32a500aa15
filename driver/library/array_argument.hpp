#pragma once

#include <optional>

#include "driver/library/arguments.hpp"
#include "driver/library/data_files.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/runner.hpp"

namespace layc::driver {

/// One array of a run, from its source through the kernel to its outputs.
class ArrayArgument {
public:
    /// Adds to the module, which is not yet compiled, the functions that this array will need.
    ArrayArgument(ir::Module& module, const ir::Kernel::Parameter& parameter, ArraySource source, Backend backend,
                  bool is_output);

    lay::Array& descriptor() { return array_.descriptor(); }

    void fill(const Runner& runner, const Listener& listener);

    /// Keeps the contents for `restore`, if the kernel can change them.
    void save();
    void restore();

    /// After the last run: frees all but what `view` needs.
    void finish(const Runner& runner);
    formats::ArrayView view() const { return columns_.view(is_staged_ ? staging_ : array_); }

private:
    FileColumns columns_;
    bool is_mut_;
    bool is_output_;
    /// Whether files are read into, and written from, a second array.
    bool is_staged_;
    ArraySource source_;
    HostArray staging_;
    HostArray array_;
    std::optional<HostArray> saved_;
    std::string fill_function_;
    std::string export_function_;
};

}  // namespace layc::driver

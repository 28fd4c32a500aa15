#pragma once

#include <optional>

#include "driver/library/arguments.hpp"
#include "driver/library/data_files.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/list_words.hpp"
#include "driver/library/runner.hpp"
#include "driver/library/staged_values.hpp"

namespace layc::driver {

/// As the back end wants one of this type, whose layout is chosen.
HostArray empty_array(const ir::Module& module, const std::string& name, int array_type, Backend backend);

/// One array of a run, from its source through the kernel to its outputs.
class ArrayArgument {
public:
    /// Adds to the module, which is not yet compiled, the functions that this array will need.
    ArrayArgument(ir::Module& module, const ir::Kernel& kernel, std::size_t position, ArraySource source,
                  Backend backend, bool is_output);

    /// The same without a kernel. Only the leaves that are `kept` get the values that a file has for them.
    ArrayArgument(ir::Module& module, const ir::Kernel::Parameter& parameter, std::vector<bool> kept,
                  ArraySource source, Backend backend, bool is_output);

    lay::Array& descriptor() { return array_.descriptor(); }
    HostArray& array() { return array_; }
    const std::vector<bool>& kept() const { return kept_; }

    void fill(const Runner& runner, const Listener& listener);

    /// Keeps the contents for `restore`, if the kernel can change them.
    void save();
    void restore();

    /// After the last run: frees all but what `view` needs.
    void finish();
    /// Of an output. It lasts as long as this and the runner.
    formats::ArrayView view(const Runner& runner);

private:
    StagedValues values_;
    bool is_mut_;
    bool is_output_;
    /// Whether files are read into, and written from, a batch of plain columns.
    bool is_staged_;
    /// For each leaf, whether anything will see the values that a file has for it.
    std::vector<bool> kept_;
    ArraySource source_;

    HostArray array_;
    std::optional<HostArray> saved_;
    std::string create_function_;
};

}  // namespace layc::driver

// Moves a file's values through a batch of plain columns, to or from an array of any layout.
#pragma once

#include "driver/library/data_files.hpp"
#include "driver/library/list_words.hpp"
#include "driver/library/runner.hpp"

namespace layc::driver {

/// A box of an array's elements.
struct Window {
    lay::Array* array = nullptr;
    std::vector<std::int64_t> extents;
    /// Zeros if it is empty.
    std::vector<std::int64_t> first;
};

class StagedValues {
public:
    StagedValues(const ir::Module& module, const ir::Kernel::Parameter& parameter);

    const FileColumns& columns() const { return columns_; }

    /// These two add functions to the module, which is not yet compiled.
    void prepare_to_read(ir::Module& module, const ir::Kernel::Parameter& parameter, const std::vector<bool>& kept);
    void prepare_to_write(ir::Module& module, const ir::Kernel::Parameter& parameter);

    /// Gives `source` a receiver, which fills what `place` makes of the extents.
    void read(const Runner& runner, const std::function<Window(const formats::Extents&)>& place,
              const std::function<void(const formats::Receiver&)>& source);
    /// It lasts as long as this, the runner and the array.
    formats::ArrayView view(const Runner& runner, const Window& window);

private:
    /// Moves these items between the window and the batch. If that fails, `reached_` is the item at fault.
    void transfer(const Runner& runner, const std::string& function, const Window& window, std::int64_t first,
                  std::int64_t count, bool is_column_major = false);

    FileColumns columns_;
    HostArray batch_;
    ListWords lists_;
    std::string import_function_;
    std::string export_function_;
    std::int64_t reached_ = 0;
};

}  // namespace layc::driver

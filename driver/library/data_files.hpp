// Joins `formats/`, which knows plain columns, to arrays that lie as `soa` does.
#pragma once

#include <map>

#include "driver/library/arguments.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/program.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

/// Reads an argument's text as a table's cell is read.
ir::Bits parse_scalar(const Value& value, const ir::Column& column, const std::string& name, const std::string& text);

/// What files see of an array parameter, whatever its layout.
class FileColumns {
public:
    FileColumns(const ir::Module& module, const ir::Kernel::Parameter& parameter);

    const formats::Schema& schema() const { return schema_; }
    /// With the columns that the user has named.
    formats::Schema schema_for(const DataFile& file) const;
    /// One for each of the schema's. Those of a list are the scalars of its item, with no slot in their paths.
    const std::vector<ir::Column>& columns() const { return columns_; }
    /// If the element has lists, reads the file and leaves its contents with `file` for a later `read`.
    /// The answer is by the leaf of each length.
    std::map<int, ir::ListLengths> list_lengths(DataFile& file, const Listener& listener) const;
    /// Into an array that lies as columns. Leaves that are not `kept` are only checked.
    void read(const DataFile& file, HostArray& array, const std::vector<bool>& kept, const Listener& listener) const;
    void read(const DataFile& file, const formats::Receiver& receiver, const Listener& listener) const;
    /// In an array that lies as columns.
    std::vector<void*> pointers(const HostArray& host) const;

private:
    using Reading = std::function<void(const formats::Schema&, const formats::Progress&)>;
    void with_progress(const DataFile& file, const Listener& listener, const Reading& reading) const;

    std::vector<ir::Column> columns_;
    formats::Schema schema_;
    /// One for each of the schema's lists.
    std::vector<int> length_leaves_;
};

}  // namespace layc::driver

// Joins `formats/`, which knows plain columns, to arrays that lie as `soa` does.
#pragma once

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
    /// Into an array that lies as columns. Leaves that are not `kept` are only checked.
    void read(const DataFile& file, HostArray& array, const std::vector<bool>& kept, const Listener& listener) const;
    void read(const DataFile& file, const formats::Receiver& receiver, const Listener& listener) const;
    /// In an array that lies as columns.
    std::vector<void*> pointers(const HostArray& host) const;

private:
    template <class Target>
    void read_into(const DataFile& file, const Target& target, const Listener& listener) const;

    std::vector<ir::Column> columns_;
    formats::Schema schema_;
};

}  // namespace layc::driver

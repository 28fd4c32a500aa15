// Joins `formats/`, which knows plain columns, to arrays that lie as `soa` does.
#pragma once

#include "driver/library/arguments.hpp"
#include "driver/library/host_array.hpp"
#include "driver/library/program.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

/// Reads an argument's text as a table's cell is read.
ir::Bits parse_scalar(ir::Scalar scalar, const std::string& name, const std::string& text);

/// What files see of an array parameter, whatever its layout.
class FileColumns {
public:
    FileColumns(const ir::Module& module, const ir::Kernel::Parameter& parameter);

    const formats::Schema& schema() const { return schema_; }
    void read(const DataFile& file, HostArray& staging, const Listener& listener) const;
    formats::ArrayView view(const HostArray& staging) const;

private:
    std::vector<void*> pointers(const HostArray& staging) const;

    std::vector<ir::Column> columns_;
    formats::Schema schema_;
};

}  // namespace layc::driver

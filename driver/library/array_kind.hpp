#pragma once

#include <map>
#include <mutex>

#include "driver/library/data_files.hpp"
#include "driver/library/runner.hpp"
#include "driver/library/stored_type.hpp"

namespace layc::driver {

/// Makes, fills and reads arrays of one stored type, apart from any program. Code is compiled when it is first needed.
/// Several threads may use it at once.
class ArrayKind {
public:
    ArrayKind(StoredType stored, const ir::Machine& machine, int threads);

    const StoredType& stored() const { return stored_; }
    /// As the source spells it: `Bodies`, or `f32[,]`.
    const std::string& name() const { return name_; }
    /// What follows `layout Name =`, on one line.
    std::string layout_text() const;
    /// As files have them.
    const std::vector<ir::Column>& columns() const { return columns_; }

    HostArray empty() const;
    /// Of defaults. There is an extent for each axis.
    HostArray create(std::vector<std::int64_t> extents) const;
    HostArray read(const DataFile& file) const;
    void with_view(const HostArray& array, const std::function<void(const formats::ArrayView&)>& use) const;

    /// One scalar of the elements at some row-major positions, which the array has.
    struct Span {
        ir::Column column;
        std::int64_t first = 0;
        std::int64_t count = 0;
    };
    /// A word for each element; or if the column is of a list's items, the length and then a word for each item.
    void get(const HostArray& array, const Span& span, const std::function<void(std::span<const ir::Bits>)>& use) const;
    /// Takes the same, with lengths within their bound. It changes nothing if a value does not fit.
    void set(HostArray& array, const Span& span, std::span<const ir::Bits> words) const;
    /// For memory that compiled code did not write. Throws unless all values are within their limits.
    void validate(const HostArray& array) const;

private:
    enum class Job { Create, Get, Set, Validate };
    using AddFunction = std::function<std::string(ir::Module&, const ir::Kernel::Parameter&)>;

    ir::Kernel::Parameter add_to(ir::Module& module) const;
    void call(Job job, int leaf, const AddFunction& add, std::vector<void*> arguments) const;
    void transfer(Job job, const HostArray& array, const Span& span, HostArray& words) const;

    StoredType stored_;
    std::string name_;
    std::vector<ir::Column> columns_;
    passes::Options options_;
    int threads_;
    mutable std::mutex mutex_;
    /// By job and leaf, each with the name of its one function.
    mutable std::map<std::pair<Job, int>, std::pair<std::string, Runner>> helpers_;
};

}  // namespace layc::driver

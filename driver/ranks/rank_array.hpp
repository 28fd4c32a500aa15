// One array of a run on ranks, from its source to its outputs.
//
// Each rank reads and writes its own box of a .npy file. Any other file is the first rank's business alone.
#pragma once

#include <lay/mpi/piece.hpp>

#include "driver/library/staged_values.hpp"

namespace layc::driver {

class RankArray {
public:
    /// Adds to the module, which is not yet distributed, the functions that this array will need.
    RankArray(std::shared_ptr<lay::mpi::detail::World> world, ir::Module& module, const ir::Kernel& kernel,
              std::size_t position, ArraySource source, bool is_output, bool is_read_again);
    RankArray(const RankArray&) = delete;
    RankArray& operator=(const RankArray&) = delete;
    ~RankArray() { lay::detail::release(shape_); }

    lay::Array& shape() { return shape_; }

    /// These two are collective.
    void fill(const lay::mpi::detail::Kind& kind, const Runner& runner, const Listener& listener);
    void write(const std::string& path, formats::OutputFiles& files, const Runner& runner);

private:
    lay::mpi::detail::Piece& piece() const { return lay::mpi::detail::Piece::of(shape_); }
    bool is_first() const { return world_->rank() == 0; }
    /// As the first rank sees it.
    bool has_parts(const std::string& path);
    void allocate(const formats::Extents& extents, const std::optional<lay::mpi::detail::Frame>& frame = {});
    Window own_window() const;
    formats::Extents own_corner() const;
    void read_own_part(const DataFile& file, const Runner& runner);
    void read_on_first(const DataFile& file, const Runner& runner, const Listener& listener);
    void return_to_device() const;

    std::shared_ptr<lay::mpi::detail::World> world_;
    std::string name_;
    ArraySource source_;
    StagedValues values_;
    lay::Array shape_;
};

}  // namespace layc::driver

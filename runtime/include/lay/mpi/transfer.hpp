// The messages that move some leaves of some boxes between arrays of one type, which can be sent again and again.
//
// Ordered bricks are contiguous ranges. Strided arrays are derived datatypes. Any other layout goes through buffers,
// which compiled code packs.
#ifndef LAY_MPI_TRANSFER_HPP
#define LAY_MPI_TRANSFER_HPP

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

#include "lay/mpi/bricks.hpp"
#include "lay/mpi/world.hpp"

namespace lay::mpi::detail {

/// Standard MPI cannot tell, so the user does.
inline bool mpi_takes_device_memory() {
    static const char* const setting = std::getenv("LAY_MPI_CUDA_AWARE");
    return setting != nullptr && std::string_view(setting) == "1";
}

class Transfer : public std::enable_shared_from_this<Transfer> {
public:
    /// Of Kind::pack and Kind::unpack.
    static constexpr std::size_t argument_count = 6;

    Transfer(World& world, const Kind& kind, SharedArray from, SharedArray to, const Leaves& leaves)
        : world_(world), kind_(kind), from_(std::move(from)), to_(std::move(to)) {
        for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
            offsets_.push_back(leaves[leaf] != 0 ? scalars_ : -1);
            if (leaves[leaf] == 0) continue;
            scalars_ += kind.leaves[leaf].scalars;
            groups_.insert(kind.leaves[leaf].groups.begin(), kind.leaves[leaf].groups.end());
        }
    }

    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() {
        for (MPI_Datatype& type : types_) {
            if (!is_finalized()) MPI_Type_free(&type);
        }
    }

    /// Whether runs of this many positions are ranges of bytes that MPI can reach.
    bool is_in_place(std::int64_t positions) const {
        return !kind_.has_lists && (kind_.device == nullptr || mpi_takes_device_memory()) &&
               std::ranges::all_of(groups_,
                                   [&](std::int64_t index) { return positions % group(index).block_length == 0; });
    }

    void add(const Moves& moves) {
        if (groups_.empty()) return;
        for (const Move& move : moves.sends) add(sends_, *from_, move);
        for (const Move& move : moves.receives) add(receives_, *to_, move);
    }

    void add(const BrickOrder& order, bool with_corners) {
        for (const BrickOrder::Run& run : order.sends()) {
            if (with_corners || !run.is_corner) add(sends_, *from_, run);
        }
        for (const BrickOrder::Run& run : order.receives()) {
            if (with_corners || !run.is_corner) add(receives_, *to_, run);
        }
    }

    void start() {
        world_.keep(shared_from_this());
        if (kind_.device != nullptr) kind_.device->wait();
        // Only the sender knows how long lists are.
        if (!kind_.has_lists) start_receiving();
        for (Part& part : sends_) {
            if (part.words) pack(part);
            world_.send(part.buffer, part.peer);
        }
        if (kind_.has_lists) start_receiving();
    }

    /// After the world has waited.
    void finish() {
        for (Part& part : receives_) {
            if (!part.words) continue;
            if (is_staged()) copy_bytes(kind_.device, part.words->blocks[0], part.buffer.start, part.buffer.count);
            call(kind_.unpack, *to_, part);
        }
    }

    void run() {
        start();
        world_.wait();
        finish();
    }

private:
    /// MPI counts in ints.
    static constexpr std::int64_t most_bytes = std::int64_t{1} << 28;
    static constexpr std::int64_t most_elements_with_lists = 1 << 12;

    struct Words : Array {
        ~Words() { lay::detail::release(*this); }
    };

    struct Part {
        int peer = 0;
        Buffer buffer;
        /// The rest is for what is packed.
        Box box;
        std::unique_ptr<Words> words;
        std::vector<std::byte> on_host;
    };

    Group group(std::int64_t index) const { return {kind_.format(), index}; }
    bool is_staged() const { return kind_.device != nullptr && !mpi_takes_device_memory(); }

    void add(std::vector<Part>& parts, const LocalArray& array, const BrickOrder::Run& run) const {
        for (const std::int64_t index : groups_) {
            const std::int64_t brick_bytes = group(index).blocks(kind_.order().padding()) * group(index).block_bytes;
            for (std::int64_t plane = 0; plane < group(index).planes; ++plane) {
                std::byte* start = array.plane(kind_, index, plane) + run.first * brick_bytes;
                for (std::int64_t left = run.count * brick_bytes; left > 0; left -= most_bytes, start += most_bytes)
                    parts.push_back({run.peer, {start, static_cast<int>(std::min(left, most_bytes))}, {}, {}, {}});
            }
        }
    }

    void add(std::vector<Part>& parts, const LocalArray& array, const Move& move) {
        const bool is_direct = kind_.order().kind() <= Order::self_padding && is_in_place(1);
        std::int64_t element_bytes = is_direct ? 1 : 1 + scalars_ * kind_.word_bytes;
        for (const std::int64_t index : groups_)
            element_bytes += is_direct ? group(index).block_bytes * group(index).planes : 0;
        const std::int64_t most = kind_.has_lists ? most_elements_with_lists : most_bytes / element_bytes + 1;
        if (move.here.count() > most) {
            int level = 0;
            while (move.here.length(kind_.axis_at(level)) == 1) ++level;
            const int axis = kind_.axis_at(level);
            Move low = move;
            Move high = move;
            low.here.end[axis] = high.here.first[axis] += move.here.length(axis) / 2;
            add(parts, array, low);
            return add(parts, array, high);
        }
        // Not in one initializer, on which nvcc 13 crashes.
        Part& part = parts.emplace_back();
        part.peer = move.peer;
        part.box = move.here;
        if (is_direct) part.buffer = describe(array, move);
        if (!is_direct) part.words = std::make_unique<Words>();
    }

    /// Whole rows and planes go with their padding, which is the same on both sides.
    Buffer describe(const LocalArray& array, const Move& move) {
        const Array& memory = array.array();
        const auto stride = [&](int axis) {
            if (kind_.rank > 1 && kind_.order().kind() != Order::dense) return memory.geometry.strides[axis];
            return std::accumulate(memory.extents + axis + 1, memory.extents + kind_.rank, std::int64_t{1},
                                   std::multiplies<>());
        };
        const auto is_whole = [&](int axis) {
            return move.here.length(axis) == memory.extents[axis] && move.peer_extents[axis] == memory.extents[axis];
        };
        int level = kind_.rank - 1;
        while (level > 0 && is_whole(kind_.axis_at(level)) &&
               stride(kind_.axis_at(level - 1)) <=
                   2 * stride(kind_.axis_at(level)) * memory.extents[kind_.axis_at(level)])
            --level;
        const std::int64_t run = move.here.length(kind_.axis_at(level)) * stride(kind_.axis_at(level));
        std::int64_t first = 0;
        for (int axis = 0; axis < kind_.rank; ++axis) first += move.here.first[axis] * stride(axis);

        std::vector<Buffer> planes;
        for (const std::int64_t index : groups_) {
            const std::int64_t size = group(index).block_bytes;
            Buffer shape{nullptr, static_cast<int>(run * size)};
            for (int slower = level - 1; slower >= 0; --slower) {
                const int axis = kind_.axis_at(slower);
                if (move.here.length(axis) == 1) continue;
                MPI_Type_create_hvector(static_cast<int>(move.here.length(axis)), shape.count, stride(axis) * size,
                                        shape.type, &types_.emplace_back());
                shape = {nullptr, 1, types_.back()};
            }
            for (std::int64_t plane = 0; plane < group(index).planes; ++plane)
                planes.push_back({array.plane(kind_, index, plane) + first * size, shape.count, shape.type});
        }
        Buffer all = planes.size() == 1 ? planes.front() : joined(planes);
        if (all.type != MPI_BYTE) MPI_Type_commit(&all.type);
        return all;
    }

    Buffer joined(const std::vector<Buffer>& planes) {
        std::vector<int> counts;
        std::vector<MPI_Aint> offsets;
        std::vector<MPI_Datatype> types;
        for (const Buffer& plane : planes) {
            counts.push_back(plane.count);
            offsets.push_back(static_cast<std::byte*>(plane.start) - static_cast<std::byte*>(planes.front().start));
            types.push_back(plane.type);
        }
        MPI_Type_create_struct(static_cast<int>(planes.size()), counts.data(), offsets.data(), types.data(),
                               &types_.emplace_back());
        return {planes.front().start, 1, types_.back()};
    }

    void resize_words(Part& part, std::int64_t count) const {
        const std::int64_t format[] = {1, 1, kind_.word_bytes, 1, Order::dense};
        require_memory(lay::detail::resize(*part.words, format, count, kind_.device));
    }

    void point_at_words(Part& part) const {
        const std::int64_t bytes = part.words->extents[0] * kind_.word_bytes;
        if (bytes > std::numeric_limits<int>::max())
            lay::detail::fail("error: lists of %i bytes are too long for one message", bytes);
        if (is_staged()) part.on_host.resize(static_cast<std::size_t>(bytes));
        part.buffer = {is_staged() ? part.on_host.data() : part.words->blocks[0], static_cast<int>(bytes)};
    }

    void call(const Kind::Function& function, const LocalArray& array, Part& part) {
        void* arguments[argument_count] = {&array.array(),        static_cast<Array*>(part.words.get()),
                                           part.box.first.data(), part.box.end.data(),
                                           offsets_.data(),       &scalars_};
        function(arguments);
    }

    void pack(Part& part) {
        resize_words(part, part.box.count() * scalars_);
        call(kind_.pack, *from_, part);
        point_at_words(part);
        if (is_staged()) copy_bytes(kind_.device, part.buffer.start, part.words->blocks[0], part.buffer.count);
    }

    void start_receiving() {
        for (Part& part : receives_) {
            if (part.words) {
                resize_words(part, kind_.has_lists ? world_.bytes_from(part.peer) / kind_.word_bytes
                                                   : part.box.count() * scalars_);
                point_at_words(part);
            }
            world_.receive(part.buffer, part.peer);
        }
    }

    World& world_;
    const Kind& kind_;
    SharedArray from_;
    SharedArray to_;
    /// Of each leaf among the packed scalars of an element, or -1.
    std::vector<std::int64_t> offsets_;
    std::int64_t scalars_ = 0;
    std::set<std::int64_t> groups_;
    std::vector<Part> sends_;
    std::vector<Part> receives_;
    std::deque<MPI_Datatype> types_;
};

}  // namespace lay::mpi::detail

#endif

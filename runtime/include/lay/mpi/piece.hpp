// One rank's piece of a distributed array: its own box with ghosts, perhaps a copy of the whole, and what is up to
// date.
//
// All ranks make the same calls in the same order, so they agree on everything here but the contents.
#ifndef LAY_MPI_PIECE_HPP
#define LAY_MPI_PIECE_HPP

#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

#include "lay/mpi/transfer.hpp"

namespace lay::mpi::detail {

/// How much of a leaf's ghost zone is up to date.
struct Freshness {
    Point depth{};
    bool has_corners = true;

    bool operator==(const Freshness&) const = default;
};

class Piece {
public:
    /// Kernels know a distributed array by a descriptor that has its global extents and no memory. That owns the piece,
    /// which so is swapped and released like any array's memory. An empty descriptor gets an empty piece.
    static Piece& of(Array& shape, const std::shared_ptr<World>& world, const Kind& kind) {
        if (shape.allocation == nullptr) {
            shape.allocation = &(new Piece(world, kind))->allocation_;
            shape.capacity = lay::detail::max_array_bytes;
        }
        return of(shape);
    }

    static Piece& of(const Array& shape) { return *static_cast<Piece*>(lay::detail::source_of(shape).resource); }

    const std::shared_ptr<World>& world() const { return world_; }
    const Kind& kind() const { return kind_; }
    /// These four hold once it is settled.
    const Point& extents() const { return extents_; }
    const Frame& frame() const { return frame_; }
    const Holding& holding() const { return holding_; }
    Array& local() const { return local_->array(); }

    const Freshness& freshness(std::int64_t leaf) const { return ghosts_[static_cast<std::size_t>(leaf)]; }

    Frame usual_frame(const Point& extents) const {
        return FrameChooser(kind_, kind_.needs, extents, world_->size()).frame_with_best_depth();
    }

    /// Replaces the contents with defaults. With `Frame{}` the first rank owns them all.
    void allocate(Array& shape, const std::int64_t* extents, const std::optional<Frame>& frame = {}) {
        Point all{1, 1, 1, 1};
        std::int64_t count = 1;
        for (int axis = 0; axis < kind_.rank; ++axis) {
            require_memory(!__builtin_mul_overflow(count, all[axis] = extents[axis], &count) &&
                           std::max(count, all[axis]) <= lay::detail::max_array_bytes);
        }
        drop_whole();
        adopt(frame ? *frame : usual_frame(all), all, true);
        publish(shape);
    }

    /// At rank 1.
    void resize(Array& shape, std::int64_t length) {
        require_memory(length <= lay::detail::max_array_bytes);
        if (length == 0) return allocate(shape, &length);
        if (length == shape.extents[0]) return;
        settle();
        drop_whole();
        move_into(usual_frame({length, 1, 1, 1}), {length, 1, 1, 1});
        publish(shape);
    }

    /// Makes the ranks' own boxes the truth again, after serial code has written to the whole.
    void settle() {
        if (!is_whole_newer_) return;
        const Point extents = whole_->extents(kind_.rank);
        if (extents != extents_) adopt(usual_frame(extents), extents, false);
        const auto is_here = [](int sender, int receiver, const Box&) { return sender == receiver; };
        transfer(whole_, local_, kind_.all_leaves(),
                 plan_moves(rank(), world_->size(), everything(), own(), {}, is_here))
            ->run();
        ghosts_.assign(ghosts_.size(), {});
        is_whole_newer_ = false;
    }

    void change_frame(const Frame& frame) {
        if (frame != frame_) move_into(frame, extents_);
    }

    /// Before the ranks change a leaf of their own elements, and of that many ghosts.
    void will_write(std::int64_t leaf, const Point& depth = {}) {
        ghosts_[static_cast<std::size_t>(leaf)] = {depth};
        is_gathered_[static_cast<std::size_t>(leaf)] = 0;
        is_pristine_ = false;
    }

    void will_write_all() {
        for (std::int64_t leaf = 0; leaf < std::ssize(ghosts_); ++leaf) will_write(leaf);
    }

    /// Starts to refresh the ghosts of these leaves. The caller finishes the transfer.
    Transfer& start_exchange(const Leaves& leaves, Freshness wanted) {
        auto known = std::ranges::find_if(
            exchanges_, [&](const Exchange& each) { return each.wanted == wanted && each.leaves == leaves; });
        if (known == exchanges_.end()) known = exchanges_.insert(known, plan_exchange(leaves, wanted));
        known->transfer->start();
        for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
            if (leaves[leaf] != 0) ghosts_[leaf] = known->given;
        }
        return *known->transfer;
    }

    /// For host code, which may have written anything.
    void exchange_all() {
        is_touched = false;
        will_write_all();
        const auto work = [&] {
            Transfer& ghosts = start_exchange(kind_.all_leaves(), {frame_.ghosts()});
            world_->wait();
            ghosts.finish();
        };
        // Only packing can fail, and agreeing that it has not would double the latency.
        is_exchanged_in_place() ? work() : world_->together(work);
    }

    bool is_whole_newer() const { return is_whole_newer_; }
    bool is_gathered(std::int64_t leaf) const { return is_gathered_[static_cast<std::size_t>(leaf)] != 0; }

    /// A copy of the whole array, in which these leaves are up to date.
    Array& gather(Leaves leaves) {
        if (!whole_) {
            whole_ = std::make_shared<LocalArray>(kind_, extents_);
            whole_->fill_with_defaults(kind_);
            is_gathered_.assign(leaves.size(), is_pristine_ ? 1 : 0);
        }
        for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf)
            leaves[leaf] = leaves[leaf] > is_gathered_[leaf] ? 1 : 0;
        if (std::ranges::count(leaves, 1) == 0) return whole_->array();
        transfer(local_, whole_, leaves, plan_moves(rank(), world_->size(), own(), everything()))->run();
        for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf)
            is_gathered_[leaf] = std::max(is_gathered_[leaf], leaves[leaf]);
        return whole_->array();
    }

    /// Every rank then makes the same changes to it.
    Array& gather_to_write() {
        Array& whole = gather(kind_.all_leaves());
        is_whole_newer_ = true;
        is_pristine_ = false;
        return whole;
    }

    /// Between the pieces and an ordinary array of the same extents, which the root has or, without one, every rank.
    void copy_to(Array& whole, std::optional<int> root) {
        const auto has_it = [&](int, int receiver, const Box&) { return receiver == root.value_or(receiver); };
        transfer(local_, std::make_shared<LocalArray>(whole), kind_.all_leaves(),
                 plan_moves(rank(), world_->size(), own(), everything(), {}, has_it))
            ->run();
    }

    void copy_from(Array& whole, std::optional<int> root) {
        const auto has_it = [&](int sender, int receiver, const Box&) { return sender == root.value_or(receiver); };
        will_write_all();
        transfer(std::make_shared<LocalArray>(whole), local_, kind_.all_leaves(),
                 plan_moves(rank(), world_->size(), everything(), own(), {}, has_it))
            ->run();
    }

    void copy_into(Array& empty_shape) {
        Piece& twin = of(empty_shape, world_, kind_);
        twin.allocate(empty_shape, extents_.data(), frame_);
        twin.will_write_all();
        transfer(local_, twin.local_, kind_.all_leaves(), plan_moves(rank(), world_->size(), own(), own()))->run();
    }

    /// Adds what each rank has pushed, in the order of ranks or its reverse.
    void append(Array& shape, const SharedArray& pushed, bool is_reversed) {
        settle();
        std::vector<std::int64_t> starts = world_->gather_numbers(pushed->array().extents[0]);
        if (is_reversed) std::ranges::reverse(starts);
        starts.insert(starts.begin(), extents_[0]);
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        if (starts.back() == extents_[0]) return;
        const Point extents{starts.back(), 1, 1, 1};
        drop_whole();
        if (extents_[0] == 0 && !is_reversed && kind_.needs[0].reach == 0) {
            // They stay where they were made.
            Frame frame;
            frame.axes[0].cuts.assign(starts.begin() + 1, starts.end() - 1);
            enter(frame, extents, pushed);
        } else {
            lengthen(extents);
            const auto added = [&](int rank) {
                const auto place = static_cast<std::size_t>(is_reversed ? world_->size() - 1 - rank : rank);
                const Box box{{starts[place]}, {starts[place + 1], 1, 1, 1}};
                return Holding{box, box};
            };
            transfer(pushed, local_, kind_.all_leaves(), plan_moves(rank(), world_->size(), added, own()))->run();
        }
        will_write_all();
        publish(shape);
    }

    /// Whether host code may have changed elements on this rank.
    bool is_touched = false;

private:
    struct Exchange {
        Leaves leaves;
        Freshness wanted;
        Freshness given;
        std::shared_ptr<Transfer> transfer;
    };

    using Holdings = std::function<Holding(int rank)>;

    Piece(std::shared_ptr<World> world, const Kind& kind)
        : world_(std::move(world)), kind_(kind), is_gathered_(kind.leaves.size()) {
        allocation_.source.resource = this;
        allocation_.source.deallocate = [](void* piece, void*, std::size_t) { delete static_cast<Piece*>(piece); };
        Point none{1, 1, 1, 1};
        std::fill_n(none.begin(), kind.rank, 0);
        adopt({}, none, true);
    }

    int rank() const { return world_->rank(); }
    bool is_exchanged_in_place() const { return !kind_.pack || (bricks_ && has_whole_bricks_); }
    void publish(Array& shape) const { std::copy_n(extents_.begin(), kind_.rank, shape.extents); }

    Holdings own() const {
        return [this](int rank) { return frame_.holding(rank, extents_); };
    }

    Holdings everything() const {
        return [all = Box{{}, extents_}](int) { return Holding{all, all}; };
    }

    std::shared_ptr<Transfer> transfer(SharedArray from, SharedArray to, const Leaves& leaves,
                                       const Moves& moves) const {
        auto made = std::make_shared<Transfer>(*world_, kind_, std::move(from), std::move(to), leaves);
        made->add(moves);
        return made;
    }

    void drop_whole() {
        whole_.reset();
        is_whole_newer_ = false;
        is_gathered_.assign(is_gathered_.size(), 0);
    }

    void enter(const Frame& frame, const Point& extents, SharedArray memory) {
        frame_ = frame;
        extents_ = extents;
        holding_ = frame.holding(rank(), extents);
        local_ = std::move(memory);
        exchanges_.clear();
        bricks_.reset();
    }

    /// Takes fresh memory, which holds defaults.
    void adopt(const Frame& frame, const Point& extents, bool is_pristine) {
        enter(frame, extents, std::make_shared<LocalArray>(kind_, frame.holding(rank(), extents).memory.lengths()));
        if (frame.ghosts() != Point{} && BrickOrder::suits(kind_, frame, extents)) {
            const std::vector<std::int64_t>& table =
                bricks_.emplace(kind_, frame, extents, rank(), ghost_moves({frame.ghosts()})).table();
            has_whole_bricks_ =
                Transfer(*world_, kind_, local_, local_, kind_.all_leaves()).is_in_place(kind_.order().padding());
            if (!table.empty())
                copy_bytes(kind_.device, local().blocks[kind_.format()[0] - 1], table.data(),
                           std::ssize(table) * std::int64_t{sizeof table[0]});
        }
        local_->fill_with_defaults(kind_);
        ghosts_.assign(kind_.leaves.size(), {is_pristine ? frame.ghosts() : Point{}});
        is_pristine_ = is_pristine;
    }

    /// It happens on all ranks or on none.
    void move_into(const Frame& frame, const Point& extents) {
        const auto [old_frame, old_extents, old] = std::tuple(frame_, extents_, local_);
        const auto before = [from = frame_, all = extents_](int rank) { return from.holding(rank, all); };
        world_->combine({});
        try {
            adopt(frame, extents, is_pristine_);
            if (!is_pristine_)
                transfer(old, local_, kind_.all_leaves(), plan_moves(rank(), world_->size(), before, own()))->run();
            world_->combine({});
        } catch (...) {
            enter(old_frame, old_extents, old);
            throw;
        }
    }

    /// The last rank takes new elements until it has twice its share, so that many small appends stay cheap.
    void lengthen(const Point& extents) {
        constexpr std::int64_t few = 1024;
        const Axis& axis = frame_.axes[0];
        const std::int64_t first = axis.first_of(axis.parts() - 1);
        if (axis.ghost > 0 || first > extents_[0] || extents[0] - first > 2 * extents[0] / world_->size() + few)
            return move_into(usual_frame(extents), extents);
        enter(frame_, extents, local_);
        require_memory(lay::detail::resize(local(), kind_.format(), holding_.memory.length(0), kind_.device));
    }

    Moves ghost_moves(const Freshness& wanted) const {
        const auto with_ghosts = [&](int rank) { return frame_.holding(rank, extents_, wanted.depth); };
        const auto is_ghost = [&](int, int receiver, const Box& box) {
            const Point inside = (box & frame_.holding(receiver, extents_).box).lengths();
            const auto outside = std::ranges::count(inside, 0);
            return outside == 1 || (outside > 1 && wanted.has_corners);
        };
        return plan_moves(rank(), world_->size(), own(), with_ghosts, frame_.periods(extents_), is_ghost);
    }

    Exchange plan_exchange(const Leaves& leaves, const Freshness& wanted) const {
        auto planned = std::make_shared<Transfer>(*world_, kind_, local_, local_, leaves);
        const bool sends_bricks = bricks_ && planned->is_in_place(kind_.order().padding());
        sends_bricks ? planned->add(*bricks_, wanted.has_corners) : planned->add(ghost_moves(wanted));
        return {leaves, wanted, {sends_bricks ? frame_.ghosts() : wanted.depth, wanted.has_corners}, planned};
    }

    lay::detail::Allocation allocation_{};
    std::shared_ptr<World> world_;
    const Kind& kind_;
    Point extents_{};
    Frame frame_;
    Holding holding_;
    SharedArray local_;
    std::optional<BrickOrder> bricks_;
    /// Whether every group holds each brick in bytes of its own.
    bool has_whole_bricks_ = false;
    std::vector<Freshness> ghosts_;
    std::vector<Exchange> exchanges_;
    /// It still holds only defaults, which need not be sent.
    bool is_pristine_ = true;
    SharedArray whole_;
    Leaves is_gathered_;
    bool is_whole_newer_ = false;
};

}  // namespace lay::mpi::detail

#endif

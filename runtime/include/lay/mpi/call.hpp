// Answers the requests of one call of a kernel that was compiled for MPI.
#ifndef LAY_MPI_CALL_HPP
#define LAY_MPI_CALL_HPP

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "lay/context.hpp"
#include "lay/mpi/loop.hpp"

namespace lay::mpi::detail {

class Call final : public Ranks {
public:
    /// By the compiler's index of an array type.
    using Kinds = std::function<const Kind&(std::int64_t type)>;

    Call(std::shared_ptr<World> world, Kinds kinds) : world_(std::move(world)), kinds_(std::move(kinds)) {}

    /// Only the first rank prints.
    void attach(Context& context) {
        context.ranks = this;
        if (world_->rank() != 0) context.output = nullptr;
    }

    /// After a kernel has failed: throws the reason, if a request is what failed.
    void rethrow() const {
        if (error_) std::rethrow_exception(error_);
    }

    std::int64_t ask(std::int64_t request, Array* array, const std::int64_t* table,
                     const std::int64_t* numbers) noexcept override {
        try {
            if (!has_failed_) return answer(static_cast<Request>(request), array, table, numbers);
        } catch (const std::bad_alloc&) {
            // The kernel has the message, with its line.
            has_failed_ = true;
        } catch (...) {
            has_failed_ = true;
            error_ = std::current_exception();
        }
        return -1;
    }

    Array* array(std::int64_t index) noexcept override { return index < 0 ? given_ : &loop_.local(index); }

private:
    std::int64_t answer(Request request, Array* array, const std::int64_t* table, const std::int64_t* numbers) {
        const auto piece = [&]() -> Piece& { return Piece::of(*array, world_, kinds_(table[0])); };
        const auto place = static_cast<std::size_t>(numbers[0]);
        switch (request) {
            case Request::Allocate: piece().allocate(*array, numbers); break;
            case Request::Resize: piece().resize(*array, numbers[0]); break;
            case Request::Gather:
                given_ = &(numbers[0] != 0 ? piece().gather_to_write() : piece().gather(leaves_in(piece(), table + 1)));
                break;
            case Request::Locate: return locate(piece(), table + 1, numbers[0] != 0);
            case Request::BeginLoop: loop_.begin(numbers[0], numbers[1]); break;
            case Request::SetRange: loop_.set_range(numbers[0], numbers[1], numbers[2]); break;
            case Request::Use: loop_.use(piece(), table + 1, numbers); break;
            case Request::StartLoop: loop_.start(*world_); break;
            case Request::NextBox: return (box_ = loop_.next(*world_)) != nullptr ? 1 : 0;
            case Request::Bound:
                return (numbers[1] == 0 ? box_->box.first : numbers[1] == 1 ? box_->box.end : box_->shift)[place];
            case Request::NewSpare:
                given_ = &(spares_[array] = std::make_shared<LocalArray>(piece().kind(), Point{}))->array();
                break;
            case Request::Append: piece().append(*array, spares_.extract(array).mapped(), numbers[0] != 0); break;
            case Request::AddTerm:
                terms_.push_back({numbers[0], static_cast<Combine>(numbers[1]), static_cast<Scalar>(numbers[2])});
                break;
            case Request::Combine:
                totals_.swap(terms_);
                terms_.clear();
                next_total_ = 0;
                world_->combine(totals_);
                break;
            case Request::Total: return totals_[next_total_++].word;
            case Request::CombineArray:
                combine_array(*array, {0, static_cast<Combine>(numbers[0]), static_cast<Scalar>(numbers[1])},
                              numbers[2]);
                break;
            case Request::Agree: world_->agree(); break;
        }
        return 0;
    }

    static Leaves leaves_in(const Piece& piece, const std::int64_t* list) {
        Leaves leaves(piece.kind().leaves.size());
        for (std::int64_t index = 1; index <= list[0]; ++index) leaves[static_cast<std::size_t>(list[index])] = 1;
        return leaves;
    }

    std::int64_t locate(Piece& piece, const std::int64_t* list, bool writes) {
        const std::span leaves(list + 1, static_cast<std::size_t>(list[0]));
        const auto is_gathered = [&](std::int64_t leaf) { return piece.is_gathered(leaf); };
        box_ = &located_;
        if (writes ? piece.is_whole_newer() : std::ranges::all_of(leaves, is_gathered)) {
            constexpr std::int64_t far = lay::detail::max_array_bytes;
            given_ = &piece.gather(leaves_in(piece, list));
            located_ = {{{}, {far, far, far, far}}};
            return 1;
        }
        for (const std::int64_t leaf : leaves.first(writes ? leaves.size() : 0)) piece.will_write(leaf);
        const auto& [own, memory] = piece.holding();
        given_ = &piece.local();
        located_ = {own.from(memory.first), memory.first};
        world_->advance();
        return 0;
    }

    /// Its one leaf has these many slots, each a plane.
    void combine_array(const Array& array, const Term& like, std::int64_t slots) {
        constexpr std::int64_t batch = 1 << 16;
        const std::int64_t size = with_scalar(like.scalar, [](auto zero) { return std::int64_t{sizeof zero}; });
        const auto rank = std::max<std::int64_t>(std::ranges::find(array.extents, 0) - array.extents, 1);
        const std::int64_t count = array.capacity == 0 ? 0 : lay::detail::element_count(array, rank);
        DeviceMemory* const device = lay::detail::source_of(array).device;
        std::vector<std::byte> bytes;
        for (std::int64_t slot = 0; slot < slots; ++slot) {
            for (std::int64_t first = 0; first < count; first += batch) {
                std::byte* const start = array.blocks[0] + (slot * array.capacity + first) * size;
                totals_.assign(static_cast<std::size_t>(std::min(batch, count - first)), like);
                bytes.resize(totals_.size() * static_cast<std::size_t>(size));
                copy_bytes(device, bytes.data(), start, std::ssize(bytes));
                for (Term& term : totals_)
                    copy_bytes(nullptr, &term.word, bytes.data() + (&term - totals_.data()) * size, size);
                world_->combine(totals_);
                for (Term& term : totals_)
                    copy_bytes(nullptr, bytes.data() + (&term - totals_.data()) * size, &term.word, size);
                copy_bytes(device, start, bytes.data(), std::ssize(bytes));
            }
        }
    }

    std::shared_ptr<World> world_;
    Kinds kinds_;
    bool has_failed_ = false;
    std::exception_ptr error_;
    Loop loop_;
    const ShiftedBox* box_ = nullptr;
    ShiftedBox located_;
    Array* given_ = nullptr;
    std::map<const Array*, SharedArray> spares_;
    std::vector<Term> terms_;
    std::vector<Term> totals_;
    std::size_t next_total_ = 0;
};

}  // namespace lay::mpi::detail

#endif

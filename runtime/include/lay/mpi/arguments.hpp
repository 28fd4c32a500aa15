// What the function of a kernel does around compiled code that runs on all ranks.
#ifndef LAY_MPI_ARGUMENTS_HPP
#define LAY_MPI_ARGUMENTS_HPP

#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

#include "lay/mpi/call.hpp"

namespace lay::mpi::detail {

/// Gives a context its threads or its device, runs the function and waits for it. After false the context has the
/// error.
using Launcher = bool (*)(EntryFunction function, Context& context, void** arguments);

/// The functions fill, pack and unpack; each may be null.
inline Kind compiled_kind(std::initializer_list<std::int64_t> table, Launcher launch,
                          std::array<EntryFunction, 3> functions, DeviceMemory* device = nullptr) {
    const auto wrapped = [launch](EntryFunction function) -> Kind::Function {
        if (function == nullptr) return {};
        return [launch, function](void** arguments) {
            Context context;
            if (!launch(function, context, arguments)) throw Error{context.error};
        };
    };
    Kind kind(table.begin());
    kind.fill = wrapped(functions[0]);
    kind.pack = wrapped(functions[1]);
    kind.unpack = wrapped(functions[2]);
    kind.device = device;
    return kind;
}

class Arguments {
public:
    /// Without a communicator, the call is on that of its arrays.
    explicit Arguments(Call::Kinds kinds) : kinds_(std::move(kinds)) {}
    Arguments(Call::Kinds kinds, MPI_Comm communicator) : kinds_(std::move(kinds)), world_(World::of(communicator)) {}

    void* distributed(Array& shape, bool is_mut) {
        const std::shared_ptr<World>& world = Piece::of(shape).world();
        if (world_ && world_ != world) lay::detail::fail("error: the arrays of one call must be on one communicator");
        world_ = world;
        // One loop may need it cut in two ways.
        if (std::ranges::count(given_, &shape, &Given::shape) > 0) return &twins_.emplace_back(shape, 0, false).shape;
        given_.push_back({&shape, is_mut, shape});
        return &shape;
    }

    /// An ordinary array that is the same on every rank, before the call and after it.
    void* replicated(void* array, std::int64_t type, bool is_mut) {
        return &replicas_.emplace_back(*static_cast<Array*>(array), type, is_mut).shape;
    }

    void run(Launcher launch, EntryFunction function, void** arguments) try {
        world_->together([&] {
            note_host_writes();
            for (Replica& replica : replicas_) spread(replica);
            for (Replica& twin : twins_) Piece::of(twin.array).copy_into(twin.shape);
            Call call(world_, kinds_);
            Context context;
            call.attach(context);
            if (!launch(function, context, arguments)) {
                call.rethrow();
                throw Error{context.error};
            }
            for (const Given& array : given_) Piece::of(*array.shape).settle();
            for (Replica& replica : replicas_) collect(replica);
        });
    } catch (const Error&) {
        // The ranks may have stopped at different loops.
        for (Given& array : given_) {
            Piece& piece = Piece::of(*array.shape);
            array.is_mut ? piece.allocate(*array.shape, array.before.extents) : piece.will_write_all();
        }
        throw;
    }

private:
    struct Given {
        Array* shape;
        bool is_mut;
        Array before;
    };

    struct Replica {
        Replica(Array& given, std::int64_t array_type, bool is_written)
            : array(given), type(array_type), is_mut(is_written) {}
        Replica(const Replica&) = delete;
        Replica& operator=(const Replica&) = delete;
        ~Replica() { lay::detail::release(shape); }

        Array& array;
        std::int64_t type;
        bool is_mut;
        Array shape;
    };

    void note_host_writes() {
        std::vector<Term> touched;
        for (const Given& array : given_)
            touched.push_back({std::exchange(Piece::of(*array.shape).is_touched, false) ? 1 : 0, Combine::Or});
        world_->combine(touched);
        for (std::size_t index = 0; index < given_.size(); ++index) {
            if (touched[index].word != 0) Piece::of(*given_[index].shape).will_write_all();
        }
    }

    void spread(Replica& replica) {
        Piece& piece = Piece::of(replica.shape, world_, kinds_(replica.type));
        piece.allocate(replica.shape, replica.array.extents);
        piece.copy_from(replica.array, {});
    }

    static void collect(Replica& replica) {
        if (!replica.is_mut) return;
        Piece& piece = Piece::of(replica.shape);
        const Kind& kind = piece.kind();
        piece.settle();
        // Then it is a stand-in, with memory of its own.
        if (!std::ranges::equal(replica.array.extents, replica.shape.extents))
            require_memory(
                lay::detail::allocate(replica.array, kind.format(), replica.shape.extents, kind.rank, kind.device));
        piece.copy_to(replica.array, {});
    }

    Call::Kinds kinds_;
    std::shared_ptr<World> world_;
    std::vector<Given> given_;
    std::deque<Replica> replicas_;
    /// Of distributed arrays that are given again.
    std::deque<Replica> twins_;
};

}  // namespace lay::mpi::detail

#endif

// The ranks of one communicator: their messages, their reductions, and how all stop when one fails.
//
// Every collective starts with the same small reduction, in which ranks agree that all is well. A rank that fails tells
// the others, in case they wait for its messages, and goes to the next agreement. None can pass that without it.
#ifndef LAY_MPI_WORLD_HPP
#define LAY_MPI_WORLD_HPP

// Only MPI's C interface is used.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lay/error.hpp"
#include "lay/mpi/terms.hpp"

namespace lay::mpi::detail {

/// Thrown where a rank learns that another has failed.
struct Stopped {};

struct Failure {
    std::string text;
    int status = 1;
};

inline bool is_finalized() {
    int flag = 0;
    MPI_Finalized(&flag);
    return flag != 0;
}

/// Memory as MPI takes it. Its type is made of bytes.
struct Buffer {
    void* start = nullptr;
    int count = 0;
    MPI_Datatype type = MPI_BYTE;
};

class World {
public:
    /// The first call for a communicator is collective.
    static std::shared_ptr<World> of(MPI_Comm communicator) {
        int is_ready = 0;
        MPI_Initialized(&is_ready);
        if (is_ready == 0 || is_finalized())
            lay::detail::fail("error: distributed arrays need MPI_Init to have been called");
        if (communicator == MPI_COMM_NULL) lay::detail::fail("error: distributed arrays cannot be on MPI_COMM_NULL");
        static const int key = [] {
            int made = 0;
            const auto drop = [](MPI_Comm, int, void* world, void*) -> int {
                delete static_cast<std::shared_ptr<World>*>(world);
                return MPI_SUCCESS;
            };
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop, &made, nullptr);
            return made;
        }();
        std::shared_ptr<World>* known = nullptr;
        int is_known = 0;
        MPI_Comm_get_attr(communicator, key, static_cast<void*>(&known), &is_known);
        if (is_known == 0) {
            known = new std::shared_ptr<World>(new World(communicator));
            MPI_Comm_set_attr(communicator, key, known);
        }
        return *known;
    }

    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() {
        if (is_finalized()) return;
        MPI_Op_free(&combine_);
        MPI_Type_free(&term_type_);
        MPI_Comm_free(&communicator_);
    }

    int rank() const { return rank_; }
    int size() const { return size_; }
    MPI_Comm communicator() const { return communicator_; }

    int ranks_on_node() {
        MPI_Comm node = MPI_COMM_NULL;
        int count = 1;
        combine({});
        MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Comm_size(node, &count);
        MPI_Comm_free(&node);
        return count;
    }

    /// Counts the start or the end of work that ranks do apart, so that the earliest failure is the one reported.
    void advance() {
        constexpr std::int64_t steps_between_looks = 256;
        is_agreed_ = false;
        if (++steps_ % steps_between_looks == 0) look_for_failure();
    }

    /// Messages between two ranks match in the order of these calls.
    void send(const Buffer& buffer, int peer, int tag = data_tag) {
        MPI_Isend(buffer.start, buffer.count, buffer.type, peer, tag, communicator_, &requests_.emplace_back());
        ++sent_[static_cast<std::size_t>(peer)];
    }

    void receive(const Buffer& buffer, int peer) {
        receives_.push_back(requests_.size());
        MPI_Irecv(buffer.start, buffer.count, buffer.type, peer, data_tag, communicator_, &requests_.emplace_back());
        ++received_;
    }

    /// Waits for the peer's next message.
    int bytes_from(int peer) {
        MPI_Status status;
        poll([&](int* found) { MPI_Iprobe(peer, data_tag, communicator_, found, &status); });
        return bytes_of(status);
    }

    /// Until the messages so far are through, whatever else unwinds.
    void keep(std::shared_ptr<void> memory) { kept_.push_back(std::move(memory)); }

    void wait() {
        poll([&](int* are_done) { MPI_Testall(request_count(), requests_.data(), are_done, MPI_STATUSES_IGNORE); });
        forget_messages();
    }

    /// Every rank gets the same totals, combined in the order of ranks. Throws Stopped if one has failed.
    void combine(std::span<Term> terms) {
        const std::size_t first = std::min(terms.size(), agreement_size - 1);
        if (!agree(all_is_well, terms.first(first))) throw Stopped{};
        constexpr std::size_t most = 1 << 20;
        for (std::size_t done = first; done < terms.size(); done += most)
            reduce(terms.subspan(done, std::min(most, terms.size() - done)));
    }

    void agree() {
        if (!is_agreed_) combine({});
    }

    std::vector<std::int64_t> gather_numbers(std::int64_t own) {
        std::vector<std::int64_t> all(static_cast<std::size_t>(size_));
        combine({});
        MPI_Allgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_);
        return all;
    }

    void broadcast(std::string& text, int root) {
        combine({});
        spread_text(text, root);
    }

    /// Ends a piece of collective work, and gives every rank the earliest failure. The ranks can then go on.
    std::optional<Failure> conclude(std::optional<Failure> own) {
        if (verdict_ == all_is_well) {
            for (int peer = 0; own && peer < size_; ++peer) send({}, peer, failure_tag);
            if (agree(own ? steps_ * size_ + rank_ : all_is_well, {})) return steps_ = 0, std::nullopt;
        }
        const auto culprit = static_cast<int>(verdict_ % size_);
        verdict_ = all_is_well;
        steps_ = 0;
        drain();
        Failure failure = own.value_or(Failure{});
        MPI_Bcast(&failure.status, 1, MPI_INT, culprit, communicator_);
        spread_text(failure.text, culprit);
        return failure;
    }

    /// Does collective work. If it throws on any rank, this throws the same Error on all.
    template <class Work>
    void together(const Work& work) {
        std::optional<Failure> failure;
        try {
            work();
        } catch (const Stopped&) {
            failure.reset();
        } catch (const std::bad_alloc&) {
            failure = {"error: there is not enough memory"};
        } catch (const std::exception& error) {
            failure = {error.what()};
        }
        failure = conclude(failure);
        if (!failure) return;
        std::string format;
        for (const char character : failure->text) format.append(character == '%' ? 2 : 1, character);
        throw Error{Message{format.c_str(), {}}};
    }

private:
    static constexpr int data_tag = 0;
    static constexpr int failure_tag = 1;
    /// A few terms travel with the agreement.
    static constexpr std::size_t agreement_size = 8;
    static constexpr std::int64_t all_is_well = std::numeric_limits<std::int64_t>::max();

    explicit World(MPI_Comm communicator) {
        MPI_Comm_dup(communicator, &communicator_);
        MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(communicator_, &rank_);
        MPI_Comm_size(communicator_, &size_);
        sent_.resize(static_cast<std::size_t>(size_));
        MPI_Type_contiguous(sizeof(Term), MPI_BYTE, &term_type_);
        MPI_Type_commit(&term_type_);
        const auto combine_terms = [](void* earlier, void* later, int* count, MPI_Datatype*) {
            auto* totals = static_cast<Term*>(later);
            for (int index = 0; index < *count; ++index)
                totals[index] = combined(static_cast<const Term*>(earlier)[index], totals[index]);
        };
        MPI_Op_create(combine_terms, 0, &combine_);
    }

    static int bytes_of(const MPI_Status& status) {
        int bytes = 0;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        return bytes;
    }

    int request_count() const { return static_cast<int>(requests_.size()); }

    void reduce(std::span<Term> terms) {
        MPI_Allreduce(MPI_IN_PLACE, terms.data(), static_cast<int>(terms.size()), term_type_, combine_, communicator_);
    }

    bool agree(std::int64_t state, std::span<Term> terms) {
        std::array<Term, agreement_size> all{Term{state, Combine::Min}};
        std::ranges::copy(terms, all.begin() + 1);
        reduce(all);
        std::copy_n(all.begin() + 1, terms.size(), terms.begin());
        verdict_ = all[0].word;
        return is_agreed_ = verdict_ == all_is_well;
    }

    void spread_text(std::string& text, int root) {
        int size = static_cast<int>(text.size());
        MPI_Bcast(&size, 1, MPI_INT, root, communicator_);
        text.resize(static_cast<std::size_t>(size));
        MPI_Bcast(text.data(), size, MPI_CHAR, root, communicator_);
    }

    void look_for_failure() {
        int has_failed = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, communicator_, &has_failed, MPI_STATUS_IGNORE);
        if (has_failed != 0) throw Stopped{};
    }

    template <class Test>
    void poll(const Test& test) {
        constexpr int tests_between_looks = 64;
        for (int is_done = 0;; look_for_failure()) {
            for (int round = 0; round < tests_between_looks; ++round) {
                if (test(&is_done), is_done != 0) return;
            }
        }
    }

    void forget_messages() {
        requests_.clear();
        receives_.clear();
        for (std::shared_ptr<void>& memory : kept_) memory.reset();
        kept_.clear();
    }

    /// Takes in all messages that nobody waits for any more.
    void drain() {
        for (const std::size_t index : receives_) {
            MPI_Status status;
            int is_cancelled = 0;
            MPI_Cancel(&requests_[index]);
            MPI_Wait(&requests_[index], &status);
            MPI_Test_cancelled(&status, &is_cancelled);
            received_ -= is_cancelled != 0 ? 1 : 0;
        }
        std::int64_t expected = 0;
        MPI_Reduce_scatter_block(sent_.data(), &expected, 1, MPI_INT64_T, MPI_SUM, communicator_);
        for (; received_ < expected; ++received_) {
            MPI_Status status;
            MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &status);
            std::vector<char> bytes(static_cast<std::size_t>(bytes_of(status)));
            MPI_Recv(bytes.data(), bytes_of(status), MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, communicator_,
                     MPI_STATUS_IGNORE);
        }
        MPI_Waitall(request_count(), requests_.data(), MPI_STATUSES_IGNORE);
        forget_messages();
        // Or a new message could be taken for an old one.
        MPI_Barrier(communicator_);
    }

    MPI_Comm communicator_ = MPI_COMM_NULL;
    MPI_Datatype term_type_ = MPI_DATATYPE_NULL;
    MPI_Op combine_ = MPI_OP_NULL;
    int rank_ = 0;
    int size_ = 1;
    std::vector<MPI_Request> requests_;
    /// Which of the requests they are.
    std::vector<std::size_t> receives_;
    std::vector<std::shared_ptr<void>> kept_;
    /// Messages, ever: to each rank, and from all.
    std::vector<std::int64_t> sent_;
    std::int64_t received_ = 0;
    std::int64_t steps_ = 0;
    std::int64_t verdict_ = all_is_well;
    bool is_agreed_ = false;
};

}  // namespace lay::mpi::detail

#endif

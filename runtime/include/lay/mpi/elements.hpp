// Elements of ordinary containers from rank to rank, for codes that move particles themselves. They travel as plain
// structs, so the two sides may have any layouts, and either may be an array of structs with their datatype.
#ifndef LAY_MPI_ELEMENTS_HPP
#define LAY_MPI_ELEMENTS_HPP

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "lay/container.hpp"
#include "lay/mpi/world.hpp"
#include "lay/scalars.hpp"

namespace lay::mpi {
namespace detail {

/// That of an extern type is its bytes.
template <class Member>
std::pair<MPI_Datatype, int> datatype_of_member() {
    if constexpr (std::is_enum_v<Member>) {
        return datatype_of_member<std::underlying_type_t<Member>>();
    } else if constexpr (std::is_same_v<Member, bool>) {
        return {MPI_CXX_BOOL, 1};
    } else if constexpr (std::is_floating_point_v<Member>) {
        return {sizeof(Member) == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE, 1};
    } else if constexpr (std::is_integral_v<Member>) {
        const MPI_Datatype types[2][4] = {{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T},
                                          {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T}};
        return {types[std::is_signed_v<Member> ? 1 : 0][__builtin_ctz(sizeof(Member))], 1};
    } else {
        return {MPI_BYTE, static_cast<int>(sizeof(Member))};
    }
}

/// `members(value, add)` calls `add` with each scalar. The datatype is committed, and lasts until MPI_Finalize.
template <class Plain, class Members>
MPI_Datatype datatype_of(const Members& members) {
    static const MPI_Datatype known = [&] {
        const auto value = std::make_unique<Plain>();
        std::vector<std::pair<MPI_Aint, std::pair<MPI_Datatype, int>>> parts;
        members(*value, [&]<class Member>(const Member& member) {
            parts.emplace_back(reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(value.get()),
                               datatype_of_member<Member>());
        });
        std::ranges::sort(parts, {}, [](const auto& part) { return part.first; });
        std::vector<MPI_Aint> offsets;
        std::vector<MPI_Datatype> types;
        std::vector<int> counts;
        for (const auto& [offset, part] : parts)
            offsets.push_back(offset), types.push_back(part.first), counts.push_back(part.second);
        MPI_Datatype unpadded = MPI_DATATYPE_NULL;
        MPI_Datatype padded = MPI_DATATYPE_NULL;
        MPI_Type_create_struct(static_cast<int>(parts.size()), counts.data(), offsets.data(), types.data(), &unpadded);
        MPI_Type_create_resized(unpadded, 0, sizeof(Plain), &padded);
        MPI_Type_free(&unpadded);
        MPI_Type_commit(&padded);
        return padded;
    }();
    return known;
}

template <class Node>
MPI_Datatype element_datatype() {
    return datatype_of<typename Node::Value>([](auto& value, const auto& add) {
        lay::detail::NoPath path;
        lay::detail::each_scalar<Node>(value, false, path, [&](auto, auto& member, bool) { add(member); });
    });
}

/// Calls `move(bytes, size)` for each scalar and each list's length, after which the list takes that length.
template <class Node, class Move>
void move_scalars(typename Node::Value& value, const Move& move) {
    lay::detail::NoPath path;
    lay::detail::each_scalar<Node>(value, false, path, [&]<class Leaf>(Leaf, auto& member, bool) {
        if constexpr (requires { typename Leaf::ListItem; }) {
            auto length = static_cast<std::uint32_t>(member.size());
            move(&length, sizeof length);
            for (std::size_t slot = 0; slot < length; ++slot) {
                if (slot == member.size()) member.push_back(Leaf::default_item());
                typename Leaf::ListItem::Value item = member[slot];
                move_scalars<typename Leaf::ListItem>(item, move);
                member[slot] = item;
            }
        } else {
            move(&member, sizeof member);
        }
    });
}

inline int message_count(std::size_t count) {
    if (count > std::numeric_limits<int>::max())
        lay::detail::fail("error: these elements are too many for one message");
    return static_cast<int>(count);
}

}  // namespace detail

/// A message on its way, with its own copy of the elements. Its end waits until that is sent.
class Sending {
public:
    Sending(std::vector<std::byte> bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator)
        : bytes_(std::move(bytes)) {
        MPI_Isend(bytes_.data(), count, type, peer, tag, communicator, &request_);
    }
    Sending(Sending&& other) noexcept
        : bytes_(std::move(other.bytes_)), request_(std::exchange(other.request_, MPI_REQUEST_NULL)) {}
    Sending& operator=(Sending&&) = delete;
    ~Sending() { wait(); }

    void wait() {
        if (request_ != MPI_REQUEST_NULL) MPI_Wait(&request_, MPI_STATUS_IGNORE);
    }

private:
    std::vector<std::byte> bytes_;
    MPI_Request request_ = MPI_REQUEST_NULL;
};

/// Sends `count` elements of a container or view from `first` on, in row-major order. Keep the result to go on
/// meanwhile.
template <lay::detail::AnyArray From>
Sending send(const From& from, std::int64_t first, std::int64_t count, int peer, int tag, MPI_Comm communicator) {
    using Traits = lay::detail::TraitsOf<From>;
    const auto size = static_cast<std::int64_t>(from.size());
    if (first < 0 || count < 0 || count > size - first)
        lay::detail::fail("error: cannot send %i elements from index %i of an array of %i", count, first, size);
    std::vector<std::byte> bytes;
    const auto add = [&](const void* scalar, std::size_t length) {
        bytes.insert(bytes.end(), static_cast<const std::byte*>(scalar),
                     static_cast<const std::byte*>(scalar) + length);
    };
    for (std::int64_t index = first; index < first + count; ++index) {
        lay::detail::ElementOf<From> value = from.begin()[index];
        if constexpr (Traits::has_lists) {
            detail::move_scalars<typename Traits::Element>(value, add);
        } else {
            add(&value, sizeof value);
        }
    }
    if constexpr (Traits::has_lists) {
        const int length = detail::message_count(bytes.size());
        return {std::move(bytes), length, MPI_BYTE, peer, tag, communicator};
    } else {
        return {std::move(bytes),
                detail::message_count(static_cast<std::size_t>(count)),
                detail::element_datatype<typename Traits::Element>(),
                peer,
                tag,
                communicator};
    }
}

/// Stores the elements of one message from `first` on, and gives their number. A container of rank 1 grows as needed,
/// so `first = to.size()` appends. The peer and the tag may be MPI's wildcards.
template <lay::detail::WritableArray To>
std::int64_t receive(To&& to, std::int64_t first, int peer, int tag, MPI_Comm communicator,
                     MPI_Status* status = MPI_STATUS_IGNORE) {
    using Traits = lay::detail::TraitsOf<To>;
    using Value = lay::detail::ElementOf<To>;
    if (first < 0 || first > static_cast<std::int64_t>(to.size()))
        lay::detail::fail("error: cannot receive at index %i of an array of %i", first,
                          static_cast<std::int64_t>(to.size()));
    MPI_Datatype type = MPI_BYTE;
    if constexpr (!Traits::has_lists) type = detail::element_datatype<typename Traits::Element>();
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status found;
    int count = 0;
    MPI_Mprobe(peer, tag, communicator, &message, &found);
    MPI_Get_count(&found, type, &count);
    const bool is_whole = count != MPI_UNDEFINED;
    if (!is_whole) MPI_Get_count(&found, type = MPI_BYTE, &count);
    std::vector<std::byte> bytes(static_cast<std::size_t>(count) * (type == MPI_BYTE ? 1 : sizeof(Value)));
    MPI_Mrecv(bytes.data(), count, type, &message, status);

    std::size_t taken = 0;
    const auto take = [&](void* scalar, std::size_t length) {
        if (!is_whole || length > bytes.size() - taken)
            lay::detail::fail("error: the message does not hold elements of this type");
        std::memcpy(scalar, bytes.data() + taken, length);
        taken += length;
    };
    std::int64_t index = first;
    for (; taken < bytes.size(); ++index) {
        Value value = Traits::default_value();
        if constexpr (Traits::has_lists) {
            detail::move_scalars<typename Traits::Element>(value, take);
        } else {
            take(&value, sizeof value);
        }
        if (index < static_cast<std::int64_t>(to.size())) {
            to.begin()[index] = value;
        } else if constexpr (Traits::rank == 1) {
            to.array().push_back(value);
        } else {
            lay::detail::fail("error: the message has more elements than the array has from index %i on", first);
        }
    }
    return index - first;
}

}  // namespace lay::mpi

#endif

// A walk over the scalars of a plain value, led by the tree of nodes that <lay/proxy.hpp> describes.
#ifndef LAY_SCALARS_HPP
#define LAY_SCALARS_HPP

#include <cstddef>

namespace lay::detail {

struct NoPath {
    void enter(const char* /*field*/) {}
    void enter(std::size_t /*index*/) {}
    void leave() {}
};

/// Calls `leaf(node, value, has_default)` for each number, enum, extern value and list in the order of memory, telling
/// `path` the way there.
template <class Node, class Path, class Leaf>
void each_scalar(typename Node::Value& value, bool has_default, Path& path, const Leaf& leaf) {
    const auto descend = [&]<class Inner>(Inner /*node*/, auto step, auto& part, bool declares_default) {
        path.enter(step);
        each_scalar<Inner>(part, has_default || declares_default, path, leaf);
        path.leave();
    };
    if constexpr (requires { typename Node::Rule; } || requires { typename Node::ListItem; }) {
        leaf(Node{}, value, has_default);
    } else if constexpr (requires { typename Node::Item; }) {
        for (std::size_t index = 0; index < value.size(); ++index)
            descend(typename Node::Item{}, index, value[index], false);
    } else {
        Node::fields(value, descend);
    }
}

}  // namespace lay::detail

#endif

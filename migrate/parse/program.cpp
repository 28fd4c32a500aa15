#include "migrate/parse/program.hpp"

namespace layc::migrate {

SymbolId Program::function_of(NodeId node) const {
    const Node& root = nodes[nodes[node].root];
    return root.kind == Kind::Function ? root.symbol : none;
}

NodeId Program::child(NodeId node, int index) const {
    NodeId at = node + 1;
    for (; index > 0 && at < nodes[node].end; --index) at = nodes[at].end;
    return at < nodes[node].end ? at : none;
}

std::vector<NodeId> Program::children(NodeId node) const {
    std::vector<NodeId> all;
    for (NodeId at = node + 1; at < nodes[node].end; at = nodes[at].end) all.push_back(at);
    return all;
}

int Program::argument_index(NodeId argument) const {
    int index = -1;
    for (NodeId at = nodes[argument].parent + 1; at != argument; at = nodes[at].end) ++index;
    return index;
}

NodeId Program::bare(NodeId node) const {
    while (is(node, Kind::Parentheses)) ++node;
    return node;
}

NodeId Program::uncast(NodeId node) const {
    while (is(node, Kind::Parentheses) || is(node, Kind::Cast) || is(node, Kind::Decay)) ++node;
    return node;
}

NodeId Program::wrapped(NodeId node) const {
    while (is(nodes[node].parent, Kind::Parentheses)) node = nodes[node].parent;
    return node;
}

NodeId Program::pointer_operand(NodeId node) const { return is_pointer(node + 1) ? node + 1 : child(node, 1); }

NodeId Program::index_operand(NodeId node) const { return is_pointer(node + 1) ? child(node, 1) : node + 1; }

SymbolId Program::named(NodeId node) const {
    node = bare(node);
    if (is(node, Kind::Decay)) node = bare(node + 1);
    return is(node, Kind::Reference) || is_member(node) ? nodes[node].symbol : none;
}

bool Program::is_null(NodeId node) const {
    node = uncast(node);
    return is(node, Kind::Constant) && nodes[node].value == 0;
}

bool Program::is_written(NodeId node) const {
    const NodeId parent = user(node);
    return (is(parent, Kind::Assign) || is(parent, Kind::Update)) && wrapped(node) == parent + 1;
}

bool Program::is_discarded(NodeId node) const {
    const NodeId parent = user(node);
    if (is(parent, Operation::Comma)) return wrapped(node) == parent + 1 || is_discarded(parent);
    if (is(parent, Kind::Cast)) return type(parent).kind == Type::Kind::Void;
    if (is(parent, Kind::Block))
        return !is(nodes[parent].parent, Kind::Expression) || nodes[node].end < nodes[parent].end;
    return nodes[parent].kind >= Kind::For && nodes[parent].kind != Kind::Assembly;
}

bool Program::has_effects(NodeId node) const {
    for (NodeId at = node; at < nodes[node].end; ++at) {
        if (is(at, Kind::Call) || is(at, Kind::Assign) || is(at, Kind::Update) || is(at, Kind::Atomic)) return true;
    }
    return false;
}

std::vector<Spelling> Program::spellings(NodeId node) const {
    if (nodes[node].macro_use != none) return macro_uses[nodes[node].macro_use].spellings;
    if (!nodes[node].span.is_known()) return {};
    return {{0, nodes[node].span}};
}

const Record* Program::record(const std::string& key) const {
    const Record* found = nullptr;
    for (const auto& [position, record] : records) {
        if (record.key == key && (found == nullptr || record.parses > found->parses)) found = &record;
    }
    return found;
}

}  // namespace layc::migrate

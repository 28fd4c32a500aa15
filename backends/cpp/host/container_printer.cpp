#include "backends/cpp/host/container_printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cpp/host/accessors.hpp"
#include "backends/cpp/host/copies.hpp"
#include "backends/cpp/quoting.hpp"
#include "ir/array_memory.hpp"
#include "support/diagnostics.hpp"

namespace layc::cpp {
namespace {

constexpr const char* record_node = R"(
// {place}
template <class {At}, class {Plain}>
struct {Proxy} : ::lay::detail::Proxy<{Plain}> {{
{members}
    template <::std::same_as<{At}> {Any}>
    [[gnu::always_inline]] explicit {Proxy}(const {Any}& {at})
        : ::lay::detail::Proxy<{Plain}>(){bindings} {{}}
    {Proxy}(const {Proxy}&) = default;

    [[gnu::always_inline]] operator {Plain}() const {{ return {{{loads}}}; }}
    [[gnu::always_inline]] const {Proxy}& operator=(const {Plain}& {value}) const requires {At}::writable {{
{checks}{stores}        return *this;
    }}
    const {Proxy}& operator=(const {Proxy}& {value}) const requires {At}::writable {{
        return *this = {value}.operator {Plain}();
    }}
    void operator=({Proxy}&&) const = delete;
}};
struct {Node} : ::lay::detail::Record<{type}, {Proxy}> {{
    static constexpr bool may_refuse = {may_refuse};
    template <class To>
    static void check(const To& {at}, const Value& {value}) {{
{node_checks}    }}
    template <class Visit>
    static void fields(Value& {value}, Visit&& visit) {{
{visits}    }}
}};
)";

constexpr const char* list_facts = R"(struct {Facts} {{
    static constexpr const char* name = "{place}";
    static constexpr ::std::int64_t bound = {bound};
    static {Item}::Value default_item() {{ return {default_item}; }}
}};
)";

constexpr const char* without_lists = R"(    static constexpr bool has_lists = false;
    using Descriptor = ::lay::Array;
)";

constexpr const char* with_lists = R"(    static constexpr bool has_lists = true;
    using Descriptor = ::lay::detail::WithArenas<{}>;
{}    static constexpr auto truncate = {};
    static constexpr auto compact = {};
)";

constexpr const char* traits = R"(
struct {Traits} {{
    using Element = {node};
    static constexpr const char* name = "{name}";
    static constexpr int rank = {rank};
    static constexpr ::std::int64_t format[] = {{{format}}};
    static constexpr ::lay::detail::GroupNeeds needs[] = {{{needs}}};
    static constexpr ::std::size_t block_count = {block_count};
    static constexpr const char* description = "{description}";
    static Element::Value default_value() {{ return {default_value}; }}
    static constexpr bool declares_default = {declares_default};
    static constexpr bool is_zero = {is_zero};
    static constexpr bool views_structs = {views_structs};
    static constexpr auto order_size = {order_size};
    static constexpr auto check_order = {check_order};
    static constexpr bool has_exact_limits = {has_exact_limits};
    using Source = {source};
    using Target = {target};
{lists}}};
)";

class ContainerPrinter {
public:
    ContainerPrinter(const ir::Module& module, std::size_t index, const HostNames& names, const PlainTypes& types)
        : module_(module),
          index_(index),
          array_(module.array_types[index]),
          memory_(memory_of(module.records, array_)),
          names_(names),
          types_(types) {}

    ContainerText print() {
        using namespace fmt::literals;
        const std::string element = node(array_.element, array_.name).name;
        const std::string name = traits_name(names_, index_);
        std::vector<std::string> needs;
        for (const auto& [alignment, slack] : memory_.groups)
            needs.push_back(fmt::format("{{{}, {}}}", alignment, slack));
        text_ += fmt::format(
            fmt::runtime(traits), "Traits"_a = name, "node"_a = element, "name"_a = array_.name, "rank"_a = array_.rank,
            "format"_a = fmt::join(memory_.format, ", "), "description"_a = escaped(memory_.description),
            "default_value"_a = types_.initializer(array_.element),
            "declares_default"_a = !array_.element.defaults.empty(), "is_zero"_a = memory_.is_zero,
            "needs"_a = fmt::join(needs, ", "), "block_count"_a = memory_.planes,
            "views_structs"_a = memory_.views_structs, "order_size"_a = of_order("size"),
            "check_order"_a = of_order("check"), "has_exact_limits"_a = has_exact_limits_, "lists"_a = list_traits(),
            "source"_a = source_tag(module_, names_, static_cast<int>(index_)),
            "target"_a = target_tag(module_, names_, static_cast<int>(index_)));
        // Traits that stand beside the kernels let a call find those by its arguments.
        const std::string& declared = names_.declared(array_.name);
        return {text_, fmt::format("struct {0} : {1}::{2} {{}};\n{3}using {4} = ::lay::{5}<{0}>;\n\n",
                                   names_.own(array_.name + "Traits"), names_.own("detail"), name,
                                   doc_comment(array_.doc), declared, array_.rank == 1 ? "Vector" : "Grid")};
    }

private:
    struct Node {
        std::string name;
        bool may_refuse = false;
    };

    std::string of_order(std::string_view verb) const {
        return array_.layout.order().kind == ir::Order::Kind::User ? accessor_name(module_, verb, index_, 0)
                                                                   : "nullptr";
    }

    std::string list_traits() const {
        if (!has_lists(array_.leaves)) return without_lists;
        return fmt::format(fmt::runtime(with_lists), array_.layout.arenas.size(), print_arena_formats(array_.layout),
                           array_.rank == 1 ? accessor_name(module_, "truncate", index_, 0) : "nullptr",
                           accessor_name(module_, "compact", index_, 0));
    }

    std::string fresh(std::string_view kind) { return names_.own(fmt::format("{}{}_{}", kind, index_, count_++)); }

    Node node(const ir::Field& field, const std::string& place) {
        const std::optional<int> named = field.type.record;
        const bool is_leaf = !named || module_.records[*named].external || !module_.records[*named].cases.empty();
        Node result = is_leaf                              ? leaf(place)
                      : module_.records[*named].list_bound ? list(module_.records[*named], place)
                                                           : record(*named, place);
        if (field.type.extents.empty()) return result;
        for (auto extent = field.type.extents.rbegin(); extent != field.type.extents.rend(); ++extent) {
            result.name = fmt::format("::lay::detail::Fixed<{}, {}>", result.name, *extent);
        }
        return {alias(result.name, place), result.may_refuse};
    }

    std::string alias(const std::string& type, const std::string& place) {
        std::string name = fresh("Node");
        text_ += fmt::format("using {} = {};  // {}\n", name, type, place);
        return name;
    }

    Node leaf(const std::string& place) {
        const std::size_t index = next_leaf_++;
        const ir::Leaf& leaf = array_.leaves[index];
        const ir::LeafMemory& memory = memory_.leaves[index];
        const std::string type = types_.type({leaf.scalar, leaf.named_type});
        const auto accessor = [&](std::string_view verb) { return accessor_name(module_, verb, index_, index); };
        if (module_.find_function(accessor(memory.is_real ? "address" : "get")) == nullptr) {
            throw InternalError("C++ is printed for a module that was compiled without cpp::add_accessors");
        }
        if (external_type(module_.records, leaf) != nullptr) {
            return {alias(
                fmt::format("::lay::detail::External<{}, {}, {}>", type, accessor("address"), byte_size(leaf.scalar)),
                place)};
        }
        if (memory.is_real) {
            const char* kind = memory.is_aligned ? "Real" : "Misaligned";
            return {alias(fmt::format("::lay::detail::{}<{}, {}>", kind, type, accessor("address")), place)};
        }

        const bool has_rule = leaf.limits || memory.is_narrowed;
        const std::string rule = has_rule ? fresh("Limits") : "::lay::detail::AnyValue";
        if (has_rule) text_ += print_rule(rule, leaf, place, memory.is_exact);
        has_exact_limits_ |= leaf.limits && memory.is_exact;
        const std::string guarded = fmt::format("::lay::detail::Guarded<{}, {}, {}, {}{}>", type, rule, accessor("get"),
                                                accessor("set"), memory.may_refuse ? ", " + accessor("try") : "");
        return {leaf.named_type ? enum_node(guarded, *leaf.named_type, place) : alias(guarded, place),
                has_rule || memory.may_refuse};
    }

    Node list(const ir::Record& list, const std::string& place) {
        using namespace fmt::literals;
        const std::size_t length = next_leaf_++;
        ir::Field item{.type = item_type(list)};
        for (const ir::Column& column : columns_of(module_.records, item.type))
            item.defaults.push_back(array_.leaves[length + 1 + column.leaf].default_at(column.slot));
        const std::string item_node = node(item, place).name;
        const std::string facts = fresh("List");
        text_ += fmt::format(fmt::runtime(list_facts), "Facts"_a = facts, "place"_a = place, "Item"_a = item_node,
                             "bound"_a = *list.list_bound, "default_item"_a = types_.initializer(item));
        const auto accessor = [&](std::string_view verb) { return accessor_name(module_, verb, index_, length); };
        return {alias(fmt::format("::lay::detail::List<{}, {}, {}, {}, {}>", item_node, facts, accessor("get"),
                                  accessor("shorten"), accessor("grow")),
                      place),
                true};
    }

    std::string enum_node(const std::string& base, int record, const std::string& place) {
        std::string name = fresh("Node");
        text_ += fmt::format("struct {} : {} {{  // {}\n    static constexpr const char* cases[] = {{\"{}\"}};\n}};\n",
                             name, base, place, fmt::join(module_.records[record].cases, "\", \""));
        return name;
    }

    Node record(int index, const std::string& place) {
        using namespace fmt::literals;
        const std::string place_type = names_.own("At");
        const std::string at = names_.own("at");
        const std::string value = names_.own("value");
        const std::vector<ir::Field>& fields = module_.records[index].fields;
        std::string members, bindings, checks, node_checks, stores, visits;
        for (std::size_t position = 0; position < fields.size(); ++position) {
            const ir::Field& field = fields[position];
            const std::string& name = names_.fields(index)[position];
            const Node inner = node(field, place + "." + field.name);
            members += fmt::format("{}    ::lay::detail::Reference<{}, {}> {};\n", doc_comment(field.doc, "    "),
                                   inner.name, place_type, name);
            bindings += fmt::format(",\n          {}({}::bind({}))", name, inner.name, at);
            if (inner.may_refuse) {
                checks += fmt::format("        {0}::check({1}, {2}.{1});\n", inner.name, name, value);
                node_checks += fmt::format("        {0}::check({3}.{1}, {2}.{1});\n", inner.name, name, value, at);
            }
            stores += fmt::format("        {0} = {1}.{0};\n", name, value);
            visits += fmt::format("        visit({}{{}}, \"{}\", {}.{}, {});\n", inner.name, field.name, value, name,
                                  !field.defaults.empty());
        }
        const std::string name = fresh("Node");
        text_ += fmt::format(
            fmt::runtime(record_node), "place"_a = place, "At"_a = place_type, "Plain"_a = names_.own("Plain"),
            "Any"_a = names_.own("Any"), "at"_a = at, "value"_a = value, "Proxy"_a = fresh("Proxy"), "Node"_a = name,
            "type"_a = types_.type({.record = index}), "members"_a = members, "bindings"_a = bindings,
            "loads"_a = fmt::join(names_.fields(index), ", "), "checks"_a = checks, "node_checks"_a = node_checks,
            "may_refuse"_a = !checks.empty(), "stores"_a = stores, "visits"_a = visits);
        return {name, !checks.empty()};
    }

    const ir::Module& module_;
    std::size_t index_;
    const ir::ArrayType& array_;
    ir::ArrayMemory memory_;
    const HostNames& names_;
    const PlainTypes& types_;
    std::string text_;
    std::size_t next_leaf_ = 0;
    bool has_exact_limits_ = false;
    int count_ = 0;
};

}  // namespace

std::string print_arena_formats(const ir::Layout& layout) {
    std::string text;
    std::vector<std::string> names;
    for (const ir::Layout& arena : layout.arenas) {
        names.push_back(fmt::format("arena{}", names.size()));
        text += fmt::format("    static constexpr ::std::int64_t {}[] = {{{}}};\n", names.back(),
                            fmt::join(format_table(arena), ", "));
    }
    return text + fmt::format("    static constexpr ::std::array<const ::std::int64_t*, {}> arena_formats{{{}}};\n",
                              names.size(), fmt::join(names, ", "));
}

ContainerText print_container(const ir::Module& module, std::size_t array_type, const HostNames& names,
                              const PlainTypes& types) {
    return ContainerPrinter(module, array_type, names, types).print();
}

}  // namespace layc::cpp

#include "backends/cuda/array_printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cpp/host/accessors.hpp"
#include "backends/cpp/quoting.hpp"
#include "backends/cpp/variable_names.hpp"
#include "backends/cuda/array_functions.hpp"
#include "backends/cuda/device_dialect.hpp"
#include "ir/array_memory.hpp"

namespace layc::cuda {
namespace {

using namespace fmt::literals;

constexpr const char* real_node = R"(
// {place}
struct {Node} {{
    using Value = {type};
    template <class At>
    LAY_DEVICE static auto& bind(const At& at) {{ return ::lay::cuda::real<Value>(at, {address}); }}
}};
)";

constexpr const char* proxied_node = R"(
// {place}
struct {Node} {{
    using Value = {type};
    template <class At>
    LAY_DEVICE static ::lay::cuda::LeafProxy<{Node}, At> bind(const At& at) {{ return {{at}}; }}
    template <class At>
    LAY_DEVICE static Value get(const At& at) {{ return {get}; }}
    template <class At>
    LAY_DEVICE static void set(const At& at, const Value& value) {{
{check}        {set};
    }}
}};
)";

constexpr const char* limits_check = R"(        namespace scalar = ::lay::cuda::scalar;
        const auto number = static_cast<{type}>(value);
        if (!(number >= {low} && number <= {high})) ::lay::cuda::refuse_store("{place}");
)";

constexpr const char* list_node = R"(
// {place}
struct {Node} {{
    using Value = {type};
    using Item = {Item};
    template <class At>
    LAY_DEVICE static ::lay::cuda::ListProxy<{Node}, At> bind(const At& at) {{ return {{at}}; }}
    template <class At>
    LAY_DEVICE static long long length(const At& at) {{ return {get}; }}
    template <class At>
    LAY_DEVICE static void shorten(const At& at, long long count) {{ {shorten}; }}
}};
)";

constexpr const char* record_node = R"(
// {place}
struct {Node} {{
    using Value = {type};
    template <class {At}>
    struct {Proxy} {{
{members}
        LAY_DEVICE operator {type}() const {{ return {{{loads}}}; }}
        LAY_DEVICE const {Proxy}& operator=(const {type}& {value}) const requires {At}::writable {{
{stores}            return *this;
        }}
        LAY_DEVICE const {Proxy}& operator=(const {Proxy}& {value}) const {{ return *this = {value}.operator {type}(); }}
    }};
    template <class {At}>
    LAY_DEVICE static {Proxy}<{At}> bind(const {At}& at) {{ return {{{bindings}}}; }}
}};
)";

constexpr const char* array_traits = R"(
struct {Traits} {{
    using Host = ::{name_space}::{name};
    using Element = {element};
    static constexpr ::std::int64_t format[] = {{{format}}};
{arena_formats}    static constexpr long long most_groups = {most_groups};
    static constexpr const char* description = "{description}";
    static constexpr bool converts = {converts};
{functions}}};
)";

class ArrayPrinter {
public:
    ArrayPrinter(const ir::Module& module, std::size_t index, const cpp::HostNames& names, const cpp::PlainTypes& types)
        : module_(module),
          index_(index),
          array_(module.array_types[index]),
          memory_(memory_of(module.records, array_)),
          names_(names),
          types_(types) {}

    cpp::ContainerText print() {
        const std::string element = node(array_.element, array_.name);
        std::string functions;
        for (const char* verb : {"create", "upload", "download"}) {
            const ir::Function* function = find(verb);
            if (function == nullptr) continue;
            functions += fmt::format("    static ::lay::EntryFunction {}() {{ return {}; }}\n", verb,
                                     cpp::identifier_of(*function));
        }
        std::size_t most_groups = array_.layout.groups.size();
        for (const ir::Layout& arena : array_.layout.arenas) most_groups = std::max(most_groups, arena.groups.size());
        const std::string traits = fresh("Array");
        const std::string& name = names_.declared(array_.name);
        text_ += fmt::format(fmt::runtime(array_traits), "Traits"_a = traits, "name_space"_a = names_.name_space(),
                             "name"_a = name, "element"_a = element, "format"_a = fmt::join(memory_.format, ", "),
                             "description"_a = cpp::escaped(memory_.description),
                             "arena_formats"_a = cpp::print_arena_formats(array_.layout), "most_groups"_a = most_groups,
                             "converts"_a = find("upload") != nullptr, "functions"_a = functions);
        return {text_, fmt::format("{}using {} = ::lay::cuda::Array<{}::{}>;\n\n", cpp::doc_comment(array_.doc), name,
                                   names_.own("detail"), traits)};
    }

private:
    const ir::Function* find(const char* verb) const {
        return module_.find_function(array_function_name(module_, verb, index_));
    }

    std::string fresh(std::string_view kind) { return names_.own(fmt::format("{}{}_{}", kind, index_, count_++)); }

    std::string node(const ir::Field& field, const std::string& place) {
        const ir::DataType& type = field.type;
        const ir::Record* named = type.record ? &module_.records[*type.record] : nullptr;
        const bool is_record = named != nullptr && !named->external && named->cases.empty();
        std::string name = !is_record          ? leaf(place)
                           : named->list_bound ? list(*type.record, place)
                                               : record(*type.record, place);
        ir::DataType inner{type.scalar, type.record};
        for (auto extent = type.extents.rbegin(); extent != type.extents.rend(); ++extent) {
            inner.extents.insert(inner.extents.begin(), *extent);
            name = fmt::format("::lay::cuda::Fixed<{}, {}>", name, types_.type(inner));
        }
        return name;
    }

    std::string accessor_call(std::string_view verb, std::size_t index, const std::string& last = "") const {
        const ir::Leaf& leaf = array_.leaves[index];
        const bool is_external = external_type(module_.records, leaf) != nullptr;
        std::string text = cpp::accessor_name(module_, verb, index_, index) + "(&at.array";
        for (std::size_t axis = 0; axis + (is_external ? 1 : 0) < array_.rank + leaf.extents.size(); ++axis) {
            text += fmt::format(", at.indices[{}]", axis);
        }
        return text + last + ")";
    }

    std::string list(int record, const std::string& place) {
        const std::size_t length = next_leaf_++;
        const std::string item = node({.type = item_type(module_.records[record])}, place);
        const std::string name = fresh("Node");
        text_ += fmt::format(fmt::runtime(list_node), "place"_a = place, "Node"_a = name, "Item"_a = item,
                             "type"_a = types_.type({.record = record}), "get"_a = accessor_call("get", length),
                             "shorten"_a = accessor_call("shorten", length, ", count"));
        return name;
    }

    std::string leaf(const std::string& place) {
        const std::size_t index = next_leaf_++;
        const ir::Leaf& leaf = array_.leaves[index];
        const ir::LeafMemory& memory = memory_.leaves[index];
        const bool is_external = external_type(module_.records, leaf) != nullptr;
        const auto call = [&](std::string_view verb, const std::string& last = "") {
            return accessor_call(verb, index, last);
        };
        const std::string name = fresh("Node");
        const std::string type = types_.type({leaf.scalar, leaf.named_type});
        if (memory.is_real && memory.is_aligned && !is_external) {
            text_ += fmt::format(fmt::runtime(real_node), "place"_a = place, "Node"_a = name, "type"_a = type,
                                 "address"_a = call("address"));
            return name;
        }
        const std::string number = cpp::scalar_type(leaf.scalar);
        const int alignment = memory.is_aligned ? byte_size(leaf.scalar) : 1;
        const std::string get =
            memory.is_real ? fmt::format("::lay::cuda::scalar::read<Value, {}>({})", alignment, call("address"))
                           : fmt::format("static_cast<Value>({})", call("get"));
        const std::string set =
            memory.is_real ? fmt::format("::lay::cuda::scalar::write<{}>({}, value)", alignment, call("address"))
                           : call("set", ", static_cast<" + number + ">(value)");
        const auto limit = [&](ir::Bits bits) { return DeviceDialect().constant(leaf.scalar, bits).as_operand(); };
        const std::string check =
            leaf.limits ? fmt::format(fmt::runtime(limits_check), "type"_a = number, "low"_a = limit(leaf.limits->low),
                                      "high"_a = limit(leaf.limits->high), "place"_a = place)
                        : "";
        text_ += fmt::format(fmt::runtime(proxied_node), "place"_a = place, "Node"_a = name, "type"_a = type,
                             "get"_a = get, "check"_a = check, "set"_a = set);
        return name;
    }

    std::string record(int index, const std::string& place) {
        const std::string place_type = names_.own("At");
        const std::string value = names_.own("value");
        const std::vector<ir::Field>& fields = module_.records[index].fields;
        std::string members;
        std::string stores;
        std::vector<std::string> bindings;
        for (std::size_t position = 0; position < fields.size(); ++position) {
            const std::string& member = names_.fields(index)[position];
            const std::string inner = node(fields[position], place + "." + fields[position].name);
            members += fmt::format("        ::lay::cuda::Reference<{}, {}> {};\n", inner, place_type, member);
            stores += fmt::format("            {0} = {1}.{0};\n", member, value);
            bindings.push_back(inner + "::bind(at)");
        }
        const std::string name = fresh("Node");
        text_ +=
            fmt::format(fmt::runtime(record_node), "place"_a = place, "Node"_a = name, "At"_a = place_type,
                        "Proxy"_a = names_.own("Proxy"), "type"_a = types_.type({.record = index}), "value"_a = value,
                        "members"_a = members, "stores"_a = stores, "loads"_a = fmt::join(names_.fields(index), ", "),
                        "bindings"_a = fmt::join(bindings, ", "));
        return name;
    }

    const ir::Module& module_;
    std::size_t index_;
    const ir::ArrayType& array_;
    ir::ArrayMemory memory_;
    const cpp::HostNames& names_;
    const cpp::PlainTypes& types_;
    std::string text_;
    std::size_t next_leaf_ = 0;
    int count_ = 0;
};

}  // namespace

cpp::ContainerText print_array(const ir::Module& module, std::size_t array_type, const cpp::HostNames& names,
                               const cpp::PlainTypes& types) {
    return ArrayPrinter(module, array_type, names, types).print();
}

}  // namespace layc::cuda

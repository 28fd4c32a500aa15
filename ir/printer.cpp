#include "ir/printer.hpp"

#include <fmt/core.h>

namespace layc::ir {
namespace {

class Printer {
public:
    Printer(const Module& module, const Function& function) : module_(module), function_(function) {}

    std::string print() {
        std::string parameters;
        for (const StorageId id : function_.parameters) parameters += " " + storage(id);
        text_ = fmt::format("function {}{}", function_.name, parameters);
        region(function_.body, 0);
        return text_ + "\n";
    }

private:
    std::string value(Value id) const {
        if (index_of(id) >= function_.values.size()) return "%none";
        const std::string& name = function_.values[index_of(id)].name;
        return fmt::format("%{}{}{}", name, name.empty() ? "" : ".", index_of(id));
    }

    std::string list(const Values& values, bool with_types) const {
        std::string text;
        for (const Value id : values) {
            text += (text.empty() ? "" : ", ") + value(id) + (with_types ? ": " + to_string(function_.type(id)) : "");
        }
        return text;
    }

    std::string storage(StorageId id, int leaf = -1) const {
        const Storage& place = function_.storage(id);
        return fmt::format("@{}#{}", leaf < 0 ? place.name : module_.place_name(place, leaf), index_of(id));
    }

    std::string attributes(const Op& op) const {
        std::string text;
        for (const auto& [is_set, name] : {std::pair{op.fast, " fast"},
                                           {op.unordered, " unordered"},
                                           {op.parallel, " parallel"},
                                           {op.cold, " cold"},
                                           {op.read_only, " read_only"},
                                           {op.masked, " masked"},
                                           {op.streaming, " streaming"},
                                           {op.shared, " shared"}}) {
            if (is_set) text += name;
        }
        if (op.lanes > 1) text += fmt::format(" lanes({})", op.lanes);
        if (op.code == Opcode::Update || op.code == Opcode::Accumulate || op.code == Opcode::BlockReduce ||
            op.code == Opcode::Atomic)
            text += fmt::format(" {}", info(op.combine).name);
        if (op.code >= Opcode::Read && op.code <= Opcode::Scatter) text += fmt::format(" {}", name_of(op.memory));
        if (op.storage != StorageId::None) text += " " + storage(op.storage, is_access(op.code) ? op.leaf : -1);
        if (op.other != StorageId::None) text += " " + storage(op.other);
        if (op.label != Label::None) text += fmt::format(" ^{}", index_of(op.label));
        if (op.code == Opcode::Constant) {
            text += " " + to_string(function_.type(op.result()).scalar, op.immediate);
        } else if (op.code == Opcode::Call) {
            text += fmt::format(" {}", info(static_cast<Routine>(op.immediate)).name);
        } else if (op.immediate != 0) {
            text += fmt::format(" [{}]", op.immediate);
        }
        for (const std::int64_t number : op.numbers) text += fmt::format(" {}", number);
        for (const std::string& piece : op.text) {
            text += " \"";
            for (const char character : piece) text += character == '\n' ? "\\n" : std::string(1, character);
            text += '"';
        }
        return text;
    }

    void region(const Region& body, int depth) {
        text_ += body.arguments.empty() ? " {\n" : " { (" + list(body.arguments, true) + ")\n";
        for (const Op& op : body.ops) {
            text_.append(2 * static_cast<std::size_t>(depth + 1), ' ');
            if (!op.results.empty()) text_ += list(op.results, true) + " = ";
            text_ += fmt::format("{}{}", info(op.code).name, attributes(op));
            if (!op.operands.empty()) text_ += " " + list(op.operands, false);
            for (const Region& inner : op.regions) region(inner, depth + 1);
            text_ += '\n';
        }
        text_.append(2 * static_cast<std::size_t>(depth), ' ') += '}';
    }

    const Module& module_;
    const Function& function_;
    std::string text_;
};

}  // namespace

std::string to_string(const Module& module, const Function& function) { return Printer(module, function).print(); }

std::string to_string(const Module& module) {
    std::string text;
    for (const Function& function : module.functions) text += (text.empty() ? "" : "\n") + to_string(module, function);
    return text;
}

std::string type_name(const std::vector<Record>& records, const ArrayType& type) {
    if (!type.name.empty()) return type.name;
    return to_string(records, type.element.type) + "[" + std::string(type.rank - 1, ',') + "]";
}

}  // namespace layc::ir

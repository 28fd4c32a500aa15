#include "migrate/analysis/uses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

class UseFinder {
public:
    UseFinder(const Context& context, const Flow& flow)
        : context_(context), program_(context.program), flow_(flow), subject_(context.subject) {}

    Uses find() {
        for (NodeId id = 0; id < program_.size(); ++id) {
            if (!program_.is_pointer(id) || program_[id].kind > Kind::Expression || context_.is_in_generated(id))
                continue;
            if (program_.is(id, Kind::FieldValue) || program_.is(id, Kind::Parentheses)) continue;
            if (program_.is(program_.user(id), Kind::Call)) check_contents(id);
            if (flow_.is_stored_in_memory()) check_disguise(id);
            if (flow_.origin(id).array) use_pointer(id);
        }
        return std::move(uses_);
    }

private:
    void refuse(NodeId node, const std::string& what, const std::string& help = "") const {
        context_.refuse(node, fmt::format("a pointer into '{}' {}", subject_.name, what), help);
    }

    bool keeps_type(TypeId type) const { return context_.points_to_element(type) || context_.points_to_void(type); }

    void use_pointer(NodeId pointer) {
        const NodeId user = program_.user(pointer);
        const bool is_element = context_.points_to_element(program_[pointer].type);
        switch (program_[user].kind) {
            case Kind::Subscript:
            case Kind::Dereference:
            case Kind::Arrow:
                if (!is_element) return use_as_other_type(pointer, user);
                if (program_.is(user, Kind::Arrow)) return add_access(user, pointer, none);
                return use_element(user, pointer);
            case Kind::Cast: return use_cast(user);
            case Kind::Assign:
                if (!program_.is_written(pointer)) use_store(pointer, user, program_.named(user + 1));
                return;
            case Kind::Variable:
            case Kind::FieldValue: return use_store(pointer, user, program_[user].symbol);
            case Kind::List: return use_store(pointer, pointer, none);
            case Kind::Return: return use_return(pointer, user);
            case Kind::Call: return use_argument(program_.wrapped(pointer));
            case Kind::Address:
                if (!is_element && !context_.is_array(pointer))
                    refuse(user, "is held in a 'void *' whose address is taken");
                return;
            case Kind::Binary: return check_difference(pointer, user);
            case Kind::Update:
            case Kind::Unary:
            case Kind::Conditional: return;
            default:
                if (!program_.is_discarded(pointer)) refuse(user, "is used in a way that is not followed");
        }
    }

    /// An earlier migration wrote `p - P_SoA.AoS`, which holds only while `p` is always into the array.
    void check_difference(NodeId pointer, NodeId user) const {
        const NodeId other = program_.child(user, 1);
        if (!program_.is(user, Operation::Subtract) || !flow_.origin(pointer).elsewhere || program_.is_pointer(user))
            return;
        NodeId subscript = program_.user(user);
        if (program_.is(subscript, Operation::Add)) subscript = program_.user(subscript);
        if (!program_.is(subscript, Kind::Subscript) || other == program_.wrapped(pointer)) return;
        const SymbolId column = program_.named(subscript + 1);
        if (column != none && program_.symbols[column].record == subject_.soa + "_t") {
            refuse(pointer, "may now also point elsewhere, but is used as an index into a column",
                   "write this access as it was before the migration, and migrate again");
        }
    }

    /// Outside the functions that use the columns, the structs are all there is.
    bool stays_outside(NodeId pointer) const {
        if (subject_.may_see_columns(program_.function_of(pointer))) return false;
        const Reach reach = reach_in_function(context_, pointer);
        return reach.escape == none && !reach.is_returned && !reach.is_freed && !reach.is_reallocated &&
               std::ranges::none_of(reach.functions, [&](SymbolId each) { return subject_.converting.contains(each); });
    }

    void use_as_other_type(NodeId pointer, NodeId user) const {
        if (stays_outside(pointer)) return;
        refuse(user, "is used as a pointer to another type, which sees the bytes of the structs",
               "use the members, or pass the pointer to a function that takes a 'void *'");
    }

    void use_cast(NodeId cast) const {
        const Type::Kind kind = program_.type(cast).kind;
        if (kind == Type::Kind::Pointer) {
            const bool is_restored =
                context_.points_to_element(program_[cast].type) && !keeps_type(program_[cast + 1].type);
            if (is_restored && program_.is(program_.uncast(cast), Kind::Binary)) use_as_other_type(cast, cast);
            return;
        }
        const NodeId user = program_.user(cast);
        const bool tests_alignment =
            program_.is(user, Operation::Remainder) ||
            (program_.is(user, Operation::And) && program_.is(program_.bare(program_.child(user, 1)), Kind::Constant));
        if (kind != Type::Kind::Void && kind != Type::Kind::Bool && !tests_alignment) {
            refuse(cast, "is converted to an integer, and so out of sight");
        }
    }

    void use_store(NodeId pointer, NodeId store, SymbolId target) const {
        const TypeId type = program_[store].type;
        if (target == subject_.array || program_.types[type].kind == Type::Kind::Bool) return;
        if (!keeps_type(type)) return use_as_other_type(pointer, store);
        const Symbol* symbol = target == none ? nullptr : &program_.symbols[target];
        if (!subject_.is_single && !context_.is_plain_local(target)) {
            return refuse(store, "is stored where the columns that belong to it cannot follow",
                          "store an index instead");
        }
        if (symbol == nullptr && !context_.points_to_element(type))
            return refuse(store, "is stored as a 'void *' in memory");
        if (symbol == nullptr || symbol->kind != Symbol::Kind::Field) return;
        const Record* record = program_.record(symbol->record);
        const auto disguises = [&](const Field& field) {
            return field.name != symbol->name && program_.inner(field.type).kind != Type::Kind::Record;
        };
        if (record == nullptr) return refuse(store, "is stored in a struct of a library");
        if (record->is_union && std::ranges::any_of(record->fields, disguises)) {
            refuse(store, "is stored in a union, where it can be read as another type");
        }
    }

    void use_return(NodeId pointer, NodeId statement) const {
        const SymbolId function = program_.function_of(statement);
        const TypeId type = program_.types[program_.symbols[function].type].inner;
        if (program_.types[type].kind == Type::Kind::Bool) return;
        if (!keeps_type(type)) return use_as_other_type(pointer, statement);
        if (!subject_.is_single) {
            refuse(statement, "is returned without the columns that belong to it", "return an index instead");
        } else if (context_.points_to_void(type) && context_.index[function].is_address_taken) {
            refuse(statement, "is returned as a 'void *' from a function that is called through a pointer");
        }
    }

    void use_argument(NodeId argument) {
        const NodeId call = program_[argument].parent;
        if (context_.is_generated(program_[call].symbol)) return;
        if (flow_.is_staged(argument)) return uses_.staged_arguments[call].push_back(argument);
        const auto index = static_cast<std::size_t>(program_.argument_index(argument));
        std::vector<SymbolId> targets = context_.index.targets(call);
        const bool starts_thread = program_[call].symbol != none && !context_.index.is_defined(targets[0]);
        if (starts_thread) {
            const SymbolId start =
                program_.named(program_.uncast(program_.argument(call, static_cast<int>(index) - 1)));
            targets = {start};
        }
        const bool are_known = !targets.empty() && std::ranges::all_of(targets, [&](SymbolId target) {
            if (!context_.index.is_defined(target)) return false;
            const std::vector<SymbolId>& parameters = program_.symbols[target].parameters;
            const std::size_t place = starts_thread ? 0 : index;
            return place < parameters.size() && keeps_type(program_.symbols[parameters[place]].type);
        });
        if (!are_known)
            return refuse(argument, "is passed through a function pointer to code that is not among the files");
        if (!keeps_type(program_[argument].type)) return use_as_other_type(argument, argument);
        if (!subject_.is_single && (starts_thread || program_[call].symbol == none)) {
            refuse(argument, "is passed through a function pointer, which cannot take its columns along");
        }
    }

    /// Stored pointers are followed by their type, so none may be read or copied as another.
    void check_disguise(NodeId pointer) const {
        const auto leads_to_pointers = [&](NodeId node) {
            return node != none && program_.is_pointer(node) &&
                   context_.points_to_element(program_.types[program_[node].type].inner);
        };
        if (!leads_to_pointers(pointer)) return;
        const NodeId user = program_.user(pointer);
        const bool is_source =
            program_.is(user, Kind::Call) && program_[user].symbol != none &&
            program_.argument(user, 1) == program_.wrapped(pointer) &&
            (context_.name(program_[user].symbol) == "memcpy" || context_.name(program_[user].symbol) == "memmove");
        const NodeId other = is_source ? program_.argument(user, 0) : program_.is(user, Kind::Cast) ? user : none;
        if (other == none || !program_.is_pointer(other) ||
            leads_to_pointers(is_source ? program_.uncast(other) : other))
            return;
        if (is_source && program_.inner(program_[other].type).kind == Type::Kind::Array) return;
        // `void **` is how allocators take the place for their result.
        const TypeId pointee = program_.types[program_[other].type].inner;
        if (!is_source && (context_.points_to_void(program_[other].type) || context_.points_to_void(pointee))) return;
        refuse(pointer, "may be read here as another type");
    }

    /// A function that is out of sight could follow the pointers that lie in what it is given.
    void check_contents(NodeId argument) const {
        const SymbolId callee = program_[program_.user(argument)].symbol;
        if (callee == none || context_.index.is_defined(callee) || program_.symbols[callee].is_in_system_header ||
            std::ranges::count(context_.options.trusted, context_.name(callee)) > 0) {
            return;
        }
        const TypeId given = program_[program_.uncast(argument)].type;
        const TypeId pointee = std::max(program_.types[given].inner, 0);
        bool holds_pointer = context_.points_to_element(pointee) && flow_.is_stored_in_memory();
        if (const Record* record = program_.record(program_.types[pointee].record)) {
            for (const Field& field : record->fields) {
                const SymbolId symbol = program_.symbols_by_key.contains(record->key + "." + field.name)
                                            ? program_.symbols_by_key.at(record->key + "." + field.name)
                                            : none;
                holds_pointer |= symbol != none && (symbol == subject_.array || flow_.origin_of_symbol(symbol).array);
            }
        }
        if (holds_pointer) {
            refuse(
                argument,
                fmt::format("lies in what is passed to '{}', whose body is not among the files", context_.name(callee)),
                "name that file too");
        }
    }

    void use_element(NodeId element, NodeId pointer) {
        const NodeId user = program_.user(element);
        if (program_.is(user, Kind::Member)) {
            add_access(user, pointer, program_.is(element, Kind::Subscript) ? program_.index_operand(element) : none);
        } else if (program_.is(user, Kind::Assembly)) {
            refuse(element, "is followed by assembly code");
        } else if (!program_.is(user, Kind::Address) && !program_.is_discarded(element)) {
            uses_.wholes[element] = {element, pointer};
        }
    }

    void add_access(NodeId member, NodeId pointer, NodeId index) {
        if (const Column* column = subject_.column(context_.name(program_[member].symbol))) {
            uses_.accesses.push_back({member, program_.wrapped(pointer), index, column});
        }
    }

    const Context& context_;
    const Program& program_;
    const Flow& flow_;
    const Subject& subject_;
    Uses uses_;
};

}  // namespace

Uses find_uses(const Context& context, const Flow& flow) { return UseFinder(context, flow).find(); }

Nodes component_subscripts(const Program& program, const Access& access) {
    Nodes subscripts;
    for (NodeId at = access.node; static_cast<int>(subscripts.size()) < access.column->rank;) {
        const NodeId decay = program.user(at);
        at = program.is(decay, Kind::Decay) ? program.user(decay) : none;
        if (!program.is(at, Kind::Subscript) || program.bare(at + 1) != decay) return {};
        subscripts.push_back(at);
    }
    return subscripts;
}

}  // namespace layc::migrate

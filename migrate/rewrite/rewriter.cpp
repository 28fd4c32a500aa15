#include "migrate/rewrite/rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "migrate/rewrite/accesses.hpp"
#include "migrate/rewrite/declarations.hpp"
#include "migrate/rewrite/leftovers.hpp"
#include "migrate/rewrite/openmp.hpp"
#include "migrate/rewrite/wrappers.hpp"

namespace layc::migrate {
namespace {

class CallRewriter {
public:
    explicit CallRewriter(Workshop& workshop)
        : workshop_(workshop),
          context_(workshop.context),
          program_(context_.program),
          subject_(context_.subject),
          wrappers_(context_) {}

    void rewrite_lifetime(const Lifetime& lifetime) {
        for (const auto& [call, allocation] : lifetime.allocations) {
            const std::optional<Owner> owner = owner_of(allocation);
            if (owner) redirect(call, wrappers_.allocating(allocation), {*owner});
        }
        for (const Adoption& adoption : lifetime.adoptions) adopt(adoption);
        for (const NodeId write : lifetime.transfers) transfer(write);
        for (const NodeId write : lifetime.restorations) {
            const NodeId value = context_.index.value_of(write);
            const bool is_local = program_.is(program_.uncast(value), Kind::Reference);
            const std::optional<Owner> source = workshop_.owners.of(value);
            const std::optional<Owner> target = owner_of_write(write);
            if (source && target &&
                ((is_local && workshop_.flow.origin(value).elsewhere) ||
                 !workshop_.owners.are_same(*source, *target))) {
                context_.refuse(write,
                                fmt::format("'{}' gets a block that was, or is, that of another array", subject_.name),
                                "copy the elements instead");
            }
        }
    }

    void rewrite_staging(const Staging& staging) {
        for (const StagedCall& staged : staging.calls) {
            std::vector<Owner> owners;
            std::vector<int> numbers;
            for (const Buffer& buffer : staged.buffers) {
                const std::optional<Owner> owner = workshop_.owners.of(program_.argument(staged.call, buffer.argument));
                if (!owner) break;
                const auto same = std::ranges::find_if(
                    owners, [&](const Owner& each) { return workshop_.owners.are_same(each, *owner); });
                numbers.push_back(static_cast<int>(same - owners.begin()));
                if (same == owners.end()) owners.push_back(*owner);
                workshop_.needs.receives_later |= buffer.request >= 0;
            }
            if (numbers.size() == staged.buffers.size())
                redirect(staged.call, wrappers_.staging(staged, numbers), owners);
        }
        for (const NodeId call : staging.waits) redirect(call, wrappers_.waiting(call), {Owner{}});
    }

    /// Gives each parameter whose columns are needed another before it, which in turn needs those of the arguments.
    void pass_columns() {
        for (auto pending = workshop_.names.take_new_parameters(); !pending.empty();
             pending = workshop_.names.take_new_parameters()) {
            for (const SymbolId parameter : pending) pass_columns(parameter);
        }
    }

    const std::vector<Edit>& wrapper_edits() const { return wrappers_.edits(); }

private:
    std::optional<Owner> owner_of_write(NodeId write) const {
        return program_.is(write, Kind::Assign) ? workshop_.owners.of(write + 1) : Owner{};
    }

    std::optional<Owner> owner_of(const Allocation& allocation) const {
        if (allocation.result_place >= 0)
            return workshop_.owners.of(program_.uncast(program_.argument(allocation.call, allocation.result_place)) +
                                       1);
        if (allocation.old_block >= 0) {
            const NodeId old_block = program_.argument(allocation.call, allocation.old_block);
            if (!program_.is_null(old_block)) return workshop_.owners.of(old_block);
        }
        NodeId write = allocation.call;
        while (!program_.is(write, Kind::Assign) && !program_.is(write, Kind::Variable)) write = program_[write].parent;
        return owner_of_write(write);
    }

    /// The holder may be named outside the call, in the target of its assignment.
    std::optional<std::string> address_at(NodeId node, const Site& site, Owner owner) {
        owner.is_at_hand = owner.is_at_hand && owner.member != none && Site::find(context_, node, {owner.member + 1});
        const auto name = workshop_.names.at(node, site, owner);
        return name ? std::optional(name->address) : std::nullopt;
    }

    void redirect(NodeId call, const std::optional<std::string>& wrapper, const std::vector<Owner>& owners,
                  Words arguments = {}) {
        if (!wrapper) return;
        const std::optional<Site> site = Site::find(context_, call, {call + 1});
        for (const Owner& owner : owners) {
            const auto address = site ? address_at(call, *site, owner) : std::nullopt;
            if (!address) return workshop_.editor.add(call, std::nullopt, owner.member == none ? call : owner.member);
            arguments.push_back(*address);
        }
        workshop_.editor.add(
            call, site ? site->redirect(call, *wrapper, fmt::format("{}", fmt::join(arguments, ", "))) : std::nullopt,
            call + 1);
    }

    void adopt(const Adoption& adoption) {
        const std::string size =
            adoption.local == none ? subject_.soa + ".SoA_bytes" : context_.name(adoption.local) + "_SoA_bytes";
        const bool is_declared = std::ranges::any_of(program_.symbols, [&](const Symbol& symbol) {
            return adoption.local != none && symbol.name == size &&
                   symbol.function == program_.symbols[adoption.local].function;
        });
        if (adoption.local != none && !is_declared)
            workshop_.edits.push_back(before_declaration(context_, adoption.local, "size_t " + size + " = 0;"));
        for (const Allocation& allocation : adoption.allocations) {
            if (measured_.insert(allocation.call).second)
                redirect(allocation.call, wrappers_.measuring(allocation), {}, {"&" + size});
        }
        if (program_.is(adoption.write, Kind::FieldValue)) {
            const std::string line =
                fmt::format("void *{0}_SoA_adopted __attribute__((unused)) = {1}_adopt(&{4}{1}, {0}.{2}, &{3});",
                            context_.name(adoption.local), subject_.soa, subject_.name, size,
                            subject_.is_single ? "" : context_.name(adoption.local) + ".");
            workshop_.edits.push_back(
                after_declaration(context_, program_.symbols[adoption.local].declarations.front(), line));
            return;
        }
        const std::optional<Owner> owner = owner_of_write(adoption.write);
        if (!owner) return;
        const NodeId value = context_.index.value_of(adoption.write);
        const std::optional<Site> site = Site::find(context_, adoption.write, {value});
        const auto address = site ? address_at(adoption.write, *site, *owner) : std::nullopt;
        if (!address) return workshop_.editor.add(adoption.write, std::nullopt, adoption.write);
        workshop_.editor.add(adoption.write, site->enclose(value, fmt::format("{}_adopt({}, ", subject_.soa, *address),
                                                           ", &" + size + ")"));
    }

    void transfer(NodeId write) {
        const NodeId value = context_.index.value_of(write);
        const std::optional<Owner> target = owner_of_write(write);
        const std::optional<Owner> source = workshop_.owners.of(value);
        if (!target || !source) return;
        const std::optional<Site> site = Site::find(context_, write, {value});
        const auto to = site ? address_at(write, *site, *target) : std::nullopt;
        const auto from = site ? address_at(write, *site, *source) : std::nullopt;
        if (!to || !from) return workshop_.editor.add(write, std::nullopt, write);
        const auto object = [](const std::string& address) { return address.substr(address.find('&') + 1); };
        if (!context_.is_array(program_.uncast(value)))
            context_.refuse(write, "this may or may not give the array that of another struct");
        workshop_.editor.add(write, site->enclose(value, fmt::format("({} = {}, ", object(*to), object(*from)), ")"));
    }

    void pass_columns(SymbolId parameter) {
        const Symbol& symbol = program_.symbols[parameter];
        const Symbol& function = program_.symbols[symbol.function];
        const auto index =
            static_cast<int>(std::ranges::find(function.parameters, parameter) - function.parameters.begin());
        if (index > 0 && context_.name(function.parameters[index - 1]) == symbol.name + "_SoA") return;
        if (context_.index[symbol.function].is_address_taken) {
            context_.problems.refuse(
                symbol.declarations.front().name,
                fmt::format("'{}' needs the columns as a parameter, but is also called through a pointer",
                            function.name));
        }
        for (const Declaration& declaration : symbol.declarations) {
            if (!declaration.whole.is_known()) continue;
            const Span whole = declaration.whole;
            const Outline& outline = context_.files[whole.file].outline;
            const int first = outline.declaration_start(outline.token_from(whole.begin));
            if (outline.word(first - 1) != "(" && outline.word(first - 1) != ",") {
                context_.problems.refuse(
                    whole.start(),
                    "the columns must be passed with this parameter, but it is not in a plain prototype");
            }
            const Offset at = outline.tokens[first].begin;
            workshop_.edits.push_back(
                {{whole.file, at, at}, fmt::format("struct {}_t *{}_SoA, ", subject_.soa, symbol.name)});
        }
        for (const NodeId call : context_.index[symbol.function].calls) {
            const NodeId argument = program_.argument(call, index);
            const std::optional<Site> site = argument == none ? std::nullopt : Site::find(context_, call, {argument});
            std::optional<std::string> address = site ? std::optional<std::string>("0") : std::nullopt;
            if (site && workshop_.flow.origin(argument).array) {
                const std::optional<Owner> owner = workshop_.owners.of(argument);
                if (!owner) continue;
                address = address_at(call, *site, *owner);
            }
            workshop_.editor.add(call, address ? site->enclose(argument, *address + ", ", "") : std::nullopt, argument);
        }
    }

    Workshop& workshop_;
    const Context& context_;
    const Program& program_;
    const Subject& subject_;
    Wrappers wrappers_;
    std::set<NodeId> measured_;
};

/// What the program calls already must stay when the generated block is written anew.
void keep_earlier_needs(const Context& context, GlueNeeds& needs) {
    const std::string accessor = context.subject.soa + "_at_";
    for (SymbolId id = 0; id < static_cast<SymbolId>(context.program.symbols.size()); ++id) {
        const std::string& name = context.name(id);
        if (name.starts_with(accessor))
            needs.checked_columns.insert(context.subject.column(name.substr(accessor.size())));
        needs.receives_later |= name == context.subject.soa + "_expect";
        needs.keeps_former_blocks |= name == context.subject.soa + "_start" &&
                                     std::ranges::any_of(context.index[id].callees, [&](SymbolId callee) {
                                         return context.name(callee).ends_with("_to_aos");
                                     });
    }
}

void check_places(const Context& context, const Editor& editor) {
    const Program& program = context.program;
    const Symbol& array = program.symbols[context.subject.array];
    const bool has_copies = array.kind == Symbol::Kind::Global && array.is_static &&
                            !context.files[array.declarations.front().name.file].is_main;
    FileId first_user = none;
    for (NodeId root = 0; root < program.size(); root = program[root].end) {
        if (!editor.has_edits_in(root)) continue;
        const FileId file = program.at(root).file;
        if (context.name(program[root].symbol).find("_SoA_") != std::string::npos) {
            context.refuse(root,
                           fmt::format("this code of another migration is also given pointers into '{}'", array.name));
        }
        if (first_user == none && context.files[file].is_main) first_user = file;
        if (has_copies && context.files[file].is_main && first_user != file) {
            context.refuse(
                root, fmt::format("'{}' is static in a header, so each file that uses it has another", array.name));
        }
    }
}

}  // namespace

Editor::Result rewrite(const Context& context, const Lifetime& lifetime, const Flow& flow, const Uses& uses,
                       const Staging& staging) {
    Workshop workshop{context, flow, Owners(context, flow), ColumnNames(context), Editor(context)};
    workshop.needs.keeps_former_blocks = flow.outlives_blocks() && !context.subject.is_fixed;
    keep_earlier_needs(context, workshop.needs);
    CallRewriter calls(workshop);
    if (context.subject.last_step >= Step::Allocation) {
        calls.rewrite_lifetime(lifetime);
        calls.rewrite_staging(staging);
        rewrite_accesses(workshop, uses);
        calls.pass_columns();
        check_places(context, workshop.editor);
    }
    Editor::Result result = workshop.editor.finish();
    if (!result.expansions.empty()) return result;
    if (context.subject.last_step >= Step::Allocation) {
        rewrite_leftovers(workshop, result.edits);
        rewrite_pragmas(workshop);
    }
    for (const std::vector<Edit>& more :
         {workshop.edits, calls.wrapper_edits(), declare_columns(context, workshop.needs)}) {
        result.edits.insert(result.edits.end(), more.begin(), more.end());
    }
    return result;
}

}  // namespace layc::migrate

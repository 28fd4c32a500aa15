#include "migrate/rewrite/wrappers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "migrate/rewrite/glue.hpp"

namespace layc::migrate {
namespace {

/// Wrappers follow the generated declarations where both go in one place.
constexpr std::int64_t first_wrapper_rank = 16;

std::string parameter_name(int argument) { return fmt::format("soa_{}", argument + 1); }

std::string owner_name(int owner) { return owner == 0 ? "soa" : fmt::format("soa_other{}", owner); }

std::string product_text(const Product& product) {
    Words factors;
    for (const int argument : product.arguments) factors.push_back("(size_t) " + parameter_name(argument));
    if (product.counts_elements) factors.emplace_back("sizeof($T)");
    if (product.constant != 1 || factors.empty()) factors.push_back(std::to_string(product.constant));
    return fmt::format("{}", fmt::join(factors, " * "));
}

/// The bytes from the buffer's start to the end of its last item, which MPI knows of any datatype.
std::string datatype_span(const Product& product, const std::string& bytes) {
    return fmt::format(
        "    MPI_Type_get_extent({0}, &soa_low, &soa_step);\n"
        "    MPI_Type_get_true_extent({0}, &soa_low, &soa_span);\n"
        "    {1} = soa_low < 0 || soa_step < 0 ? @_ALL : {2} == 0 ? 0 :\n"
        "        ({2} - 1) * (size_t) soa_step + (size_t) (soa_low + soa_span);\n",
        parameter_name(product.datatype), bytes, product_text(product));
}

}  // namespace

Wrappers::Wrappers(const Context& context) : context_(context) {
    for (const Symbol& symbol : context.program.symbols) {
        if (symbol.name.starts_with(context.subject.soa)) taken_.emplace(symbol.name, none);
    }
}

// An address that is needed after its block has gone is kept in a volatile, or GCC warns of a use after free.
std::optional<std::string> Wrappers::allocating(const Allocation& allocation) {
    Parts parts{.locals = fmt::format("    size_t soa_bytes = {};\n", product_text(allocation.bytes.value()))};
    const char* failure = allocation.is_standard ? "return 0" : "__builtin_abort()";
    std::string block = "soa_result";
    if (allocation.old_block >= 0) {
        const std::string old = parameter_name(allocation.old_block);
        parts.locals += fmt::format("    volatile size_t soa_old = (size_t) {};\n", old);
        parts.before = "    if (!soa_old) @_start(soa);\n";
        if (allocation.touches_contents) parts.before += fmt::format("    @_to_aos(soa, {}, @_ALL);\n", old);
        parts.before += fmt::format("    if (!@_grow(soa, soa_bytes)) {};\n", failure);
        parts.after =
            "    if (soa_result)\n        @_resize(soa, soa_result, soa_bytes);\n"
            "    else if (!soa_old || !soa_bytes)\n        @_clear(soa);\n";
    } else {
        std::string succeeded = block;
        if (allocation.result_place >= 0) {
            block = "*" + parameter_name(allocation.result_place);
            succeeded = "soa_result == 0";
        }
        parts.before = "    @_start(soa);\n";
        parts.after =
            fmt::format("    if ({} && !@_allocate(soa, {}, soa_bytes)) {}\n", succeeded, block,
                        allocation.is_standard ? "{\n        __builtin_free(soa_result);\n        return 0;\n    }"
                                               : "__builtin_abort();");
    }
    if (allocation.touches_contents) parts.after += fmt::format("    @_from_aos(soa, {}, soa_bytes);\n", block);
    return write(allocation.call, parts);
}

std::optional<std::string> Wrappers::measuring(const Allocation& allocation) {
    const char* succeeded = allocation.result_place >= 0 ? "soa_result == 0" : "soa_result";
    return write(allocation.call, {.prefix = "measure",
                                   .parameters = "size_t *soa_bytes",
                                   .after = fmt::format("    if ({}) *soa_bytes = {};\n", succeeded,
                                                        product_text(allocation.bytes.value()))});
}

std::optional<std::string> Wrappers::waiting(NodeId call) {
    const bool takes_count = context_.name(context_.program[call].symbol).ends_with("all");
    return write(call, {.after = takes_count ? "    @_arrive(soa, soa_2, (size_t) soa_1 * sizeof *soa_2);\n"
                                             : "    @_arrive(soa, soa_1, sizeof *soa_1);\n"});
}

std::optional<std::string> Wrappers::staging(const StagedCall& staged, const std::vector<int>& owners) {
    Parts parts;
    const int last_owner = std::ranges::max(owners);
    for (int owner = 1; owner <= last_owner; ++owner) parts.parameters += ", struct @_t *" + owner_name(owner);
    for (std::size_t index = 0; index < staged.buffers.size(); ++index) {
        const Buffer& buffer = staged.buffers[index];
        const std::string soa = owner_name(owners[index]);
        const std::string pointer = parameter_name(buffer.argument);
        std::string bytes = buffer.bytes ? product_text(*buffer.bytes) : "@_ALL";
        if (buffer.bytes && buffer.bytes->datatype >= 0) {
            if (parts.locals.empty()) parts.locals = "    MPI_Aint soa_low, soa_step, soa_span;\n";
            bytes = pointer + "_bytes";
            parts.locals += fmt::format("    size_t {};\n", bytes);
            parts.before += datatype_span(*buffer.bytes, bytes);
        }
        const std::string range = fmt::format("{}, {}, {}", soa, pointer, bytes);
        if (buffer.is_read_or_written) parts.before += fmt::format("    @_to_aos({});\n", range);
        if (buffer.is_freed) {
            parts.locals += fmt::format("    volatile size_t {0}_address = (size_t) {0};\n", pointer);
            parts.after += fmt::format("    @_free({}, {}_address);\n", soa, pointer);
        } else if (buffer.request >= 0) {
            parts.arguments[buffer.argument] = fmt::format("@_expect({}, {})", range, parameter_name(buffer.request));
        } else if (buffer.is_written) {
            parts.after += fmt::format("    @_from_aos({});\n", range);
        }
    }
    for (int owner = 0; owner <= last_owner && staged.hides_columns; ++owner) {
        parts.before += fmt::format("    if ({0}) {0}->SoA_hidden++;\n", owner_name(owner));
        parts.after.insert(0, fmt::format("    if ({0}) {0}->SoA_hidden--;\n", owner_name(owner)));
    }
    return write(staged.call, parts);
}

std::string Wrappers::definition(const Symbol& callee, const Parts& parts, const std::string& name) const {
    Words parameters{parts.parameters};
    Words arguments;
    for (const std::string& text : callee.parameter_texts) {
        const int index = static_cast<int>(arguments.size());
        parameters.push_back(text);
        arguments.push_back(parts.arguments.contains(index) ? parts.arguments.at(index) : parameter_name(index));
    }
    const bool has_result = !callee.result_text.empty();
    std::string head = has_result ? callee.result_text : "void soa_result";
    head.replace(head.find("soa_result"), std::string_view("soa_result").size(),
                 fmt::format("{}({})", name, fmt::join(parameters, ", ")));
    return fill_names(context_.subject,
                      fmt::format("@_GLUE {}\n{{\n{}{}{}    {}{}({});\n{}{}}}\n", head,
                                  has_result ? "    " + callee.result_text + ";\n" : "", parts.locals, parts.before,
                                  has_result ? "soa_result = " : "", callee.name, fmt::join(arguments, ", "),
                                  parts.after, has_result ? "    return soa_result;\n" : ""));
}

Position Wrappers::place_for(NodeId call) const {
    const Span function = context_.program[context_.program[call].root].span;
    const SourceFile& file = context_.files[function.file];
    const Outline& outline = file.outline;
    Offset begin = outline.tokens[outline.declaration_start(outline.token_from(function.begin))].begin;
    // A function may have a head in each branch of a group.
    for (int branch = outline.branch_at(begin); branch >= 0 && outline.branches[branch].end < function.end;
         branch = outline.branches[branch].parent) {
        int first = branch;
        while (outline.branches[first].previous >= 0) first = outline.branches[first].previous;
        begin = outline.directives[outline.branches[first].directive].begin;
    }
    return {function.file, file.above_comment(begin)};
}

std::optional<std::string> Wrappers::write(NodeId call, const Parts& parts) {
    const Program& program = context_.program;
    const Symbol& callee = program.symbols[program[call].symbol];
    if (!callee.has_prototype || callee.is_variadic ||
        callee.parameter_texts.size() + 1 != program.children(call).size()) {
        context_.refuse(
            call,
            fmt::format("'{}' needs a wrapper, but has no prototype with a fixed list of parameters", callee.name),
            "declare it, or give the flags that find its header");
        return std::nullopt;
    }
    const Position place = place_for(call);
    const Outline& outline = context_.files[place.file].outline;
    const std::vector<int> outer = outline.path_to(place.offset);
    const std::vector<int> branches =
        program.at(call).file == place.file ? outline.path_to(program.at(call).offset) : outer;
    const std::string key = definition(callee, parts, "");
    for (auto [entry, last] = written_.equal_range(key); entry != last; ++entry) {
        const Written& earlier = entry->second;
        if (earlier.place.file == place.file && earlier.place <= place &&
            std::ranges::mismatch(earlier.branches, branches).in1 == earlier.branches.end()) {
            return earlier.name;
        }
    }
    const FileId scope = context_.files[place.file].is_main ? place.file : none;
    const std::string stem = fmt::format("{}_{}_{}", context_.subject.soa, parts.prefix, callee.name);
    const auto is_taken = [&](const std::string& name) {
        const auto [first, last] = taken_.equal_range(name);
        return std::any_of(first, last, [&](const auto& entry) {
            return scope == none || entry.second == none || entry.second == scope;
        });
    };
    std::string name = stem;
    for (int number = 2; is_taken(name); ++number) name = fmt::format("{}_{}", stem, number);
    taken_.emplace(name, scope);
    written_.emplace(key, Written{name, place, branches});
    Edit edit = context_.files.insert_lines(
        place, change_branches(context_.files, place.file, outer, branches) + definition(callee, parts, name) +
                   change_branches(context_.files, place.file, branches, outer) + "\n");
    edit.rank = static_cast<std::int64_t>(edits_.size()) + first_wrapper_rank;
    edits_.push_back(std::move(edit));
    return name;
}

}  // namespace layc::migrate

#include "tests/passes/snapshot.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "frontend/frontend.hpp"
#include "ir/builder.hpp"

namespace layc::tests {
namespace {

using namespace ir;

constexpr const char* declarations = R"(
record Event { flag: bool, level: i32 in 0..=9, energy: f32, rest: f64[8] }
array Events: Event[];
array Xs: f32[];
array Ks: i32[];
layout Events = soa;
layout Xs = soa;
layout Ks = soa;
kernel test(xs: mut Xs, ys: mut Xs, ks: mut Ks, events: mut Events, n: i64, a: f32,
            p: f64[,], q: f64[,], z: mut f64[,]) {
)";

void collect(const Region& region, Opcode code, bool is_wanted, Ops& found) {
    for (const Op& op : region.ops) {
        if (is_wanted && op.code == code) found.push_back(&op);
        for (const Region& inner : op.regions) {
            if (op.cold && &inner == op.regions.data()) continue;
            collect(inner, code, is_wanted || op.code == Opcode::For || op.code == Opcode::Loop, found);
        }
    }
}

}  // namespace

Snapshot::Snapshot(std::string_view pass, const std::string& statements, const std::vector<std::string>& layouts,
                   passes::Options options) {
    Sources sources;
    Diagnostics diagnostics;
    const frontend::Request request{.path = "test.lay", .text = declarations + statements + "}", .layouts = layouts};
    Module module = frontend::translate(request, sources, diagnostics).module;
    options.verify_each = true;
    options.after_pass = [&](std::string_view name, const Module& current) {
        if (name == pass) module_ = clone(current);
    };
    passes::check(module, options, diagnostics);
    REQUIRE_MESSAGE(!diagnostics.has_errors(), diagnostics.render(sources));
    passes::choose_layouts(module, options);
    passes::compile(module, options);
    REQUIRE(!module_.functions.empty());
}

Ops Snapshot::hot(Opcode code) const {
    Ops found;
    for (const Function& each : module_.functions) collect(each.body, code, true, found);
    return found;
}

Ops Snapshot::hot_in_loops(Opcode code) const {
    Ops found;
    for (const Function& each : module_.functions) collect(each.body, code, false, found);
    return found;
}

Ops Snapshot::all(Opcode code) const {
    Ops found;
    for (const Function& each : module_.functions) {
        walk(each.body, [&](const Op& op) {
            if (op.code == code) found.push_back(&op);
        });
    }
    return found;
}

Value Snapshot::named(const std::string& name) const {
    Value found = Value::None;
    walk(function().body, [&](const Op& op) {
        for (const Value result : op.results) found = function().values[index_of(result)].name == name ? result : found;
    });
    REQUIRE_MESSAGE(found != Value::None, name);
    return found;
}

std::string Snapshot::remarks() const {
    std::string text;
    for (const Remark& remark : module_.remarks) text += remark.text + "\n";
    return text;
}

}  // namespace layc::tests

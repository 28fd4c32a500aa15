#pragma once

#include <functional>
#include <unordered_map>

#include "ir/module.hpp"

namespace layc::ir {

using ValueMap = std::unordered_map<Value, Value>;

/// Inserts operations at one point of a function. It folds nothing: clean-up passes do.
class Builder {
public:
    using Position = std::list<Op>::iterator;
    /// Fills a region and returns what it yields. The Yield is left out if the region has been ended otherwise.
    using Fill = std::function<Values()>;

    /// At the end of the function's body.
    Builder(const Module& module, Function& function) : Builder(module, function, function.body) {}
    Builder(const Module& module, Function& function, Region& region)
        : Builder(module, function, region, region.ops.end()) {}
    Builder(const Module& module, Function& function, Region& region, Position before)
        : module_(module), function_(function), region_(&region), before_(before) {}

    /// Given to every new operation that has none, and (`fast`) to new float arithmetic and loops.
    Location location;
    bool fast = false;

    const Module& module() const { return module_; }
    Function& function() const { return function_; }
    Region& region() const { return *region_; }
    Type type(Value value) const { return function_.type(value); }
    /// Whether the last operation ends the region, so that nothing more may be added.
    bool terminated() const;

    Op& insert(Op op);
    /// Inserts it with one new result.
    Value insert(Op op, Type result);
    /// Inserts a copy with new values and labels. `map` renames the values it uses, and learns those it defines.
    Op& clone(const Op& op, ValueMap& map);

    Value constant(Type type, Bits bits);
    Value integer(Type type, std::int64_t value) { return constant(type, wrap(type.scalar, value)); }
    Value real(Type type, double value) { return constant(type, float_bits(type.scalar, value)); }
    Value index(std::int64_t value) { return integer(Scalar::I64, value); }
    Value boolean(bool value) { return constant(Scalar::Bool, value ? 1 : 0); }

    /// Any arithmetic whose result type follows from its operands, and Any, MaskBits and Offset.
    Value apply(Opcode code, Values operands);
    Value add(Value a, Value b) { return apply(Opcode::Add, {a, b}); }
    Value sub(Value a, Value b) { return apply(Opcode::Sub, {a, b}); }
    Value mul(Value a, Value b) { return apply(Opcode::Mul, {a, b}); }
    Value both(Value a, Value b) { return apply(Opcode::And, {a, b}); }
    Value either(Value a, Value b) { return apply(Opcode::Or, {a, b}); }
    Value invert(Value a) { return apply(Opcode::Not, {a}); }
    Value equal(Value a, Value b) { return apply(Opcode::Equal, {a, b}); }
    Value less(Value a, Value b) { return apply(Opcode::Less, {a, b}); }
    Value less_equal(Value a, Value b) { return apply(Opcode::LessEqual, {a, b}); }
    Value select(Value condition, Value a, Value b) { return apply(Opcode::Select, {condition, a, b}); }
    /// These three give the value itself if it has that type already.
    Value convert(Value value, Scalar to);
    Value bitcast(Value value, Scalar to);
    Value splat(Value value, int lanes);
    Value ramp(Value base, std::int64_t stride, int lanes);

    Value lanes(Scalar scalar, std::vector<std::int64_t> numbers);
    Value shuffle(Value a, Value b, std::vector<std::int64_t> sources);

    /// Runs `fill` with the insertion point at the end of another region.
    void inside(Region& region, const std::function<void()>& fill);
    Op& branch(Value condition, const std::vector<Type>& results, const Fill& then, const Fill& otherwise);
    /// A branch with no results and no other side.
    Op& when(Value condition, const std::function<void()>& then);
    Op& for_range(Value begin, Value end, const Values& initial,
                  const std::function<Values(Value index, const Values& carried)>& body);
    Op& for_range(Value begin, Value end, const std::function<void(Value index)>& body);
    Op& loop(const Values& initial, const std::function<Values(const Values& carried)>& body);
    Op& scope(const std::vector<Type>& results, const std::function<Values(Label)>& body);
    void yield(Values values = {});
    void leave(Label label, Values values = {});

    /// A new Local, declared here.
    StorageId declare(Type type, std::vector<std::int64_t> extents = {}, std::string name = {});
    /// The result has as many lanes as the indices or the Local have.
    Value load(StorageId storage, int leaf = 0, Values indices = {});
    Op& store(StorageId storage, int leaf, Values indices, Value value);
    Op& store(StorageId local, Value value) { return store(local, 0, {}, value); }
    Op& update(Opcode combine, StorageId storage, int leaf, Values indices, Value value);
    Value extent(StorageId storage, int dimension);
    Op& check(Value condition, std::vector<std::string> text, const Values& values = {});

private:
    void fill_region(Region& region, const Fill& fill);
    void add_results(Op& op, const std::vector<Type>& types);

    const Module& module_;
    Function& function_;
    Region* region_;
    Position before_;
};

/// Makes an operation with one result and no effect stand for `value`, which must be defined before it.
void replace_with(Op& op, Value value);

/// A copy that shares nothing.
Module clone(const Module& module);

}  // namespace layc::ir

#include "driver/library/array_kind.hpp"

#include <algorithm>
#include <sstream>

#include "driver/library/array_argument.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/transfers.hpp"
#include "ir/printer.hpp"

namespace layc::driver {
namespace {

void* to_read(const HostArray& array) { return const_cast<lay::Array*>(&array.descriptor()); }

}  // namespace

ArrayKind::ArrayKind(StoredType stored, const ir::Machine& machine, int threads)
    : stored_(std::move(stored)),
      name_(type_name(stored_.records, stored_.type)),
      options_{.machine = machine},
      threads_(threads) {
    ir::Module module;
    const ir::Kernel::Parameter parameter = add_to(module);
    columns_ = FileColumns(module, parameter).columns();
}

std::string ArrayKind::layout_text() const {
    std::istringstream words(to_string(stored_.type.layout.plan, stored_.records, stored_.type.element));
    std::string line;
    for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
    return line;
}

ir::Kernel::Parameter ArrayKind::add_to(ir::Module& module) const { return {{.name = name_}, stored_.add_to(module)}; }

void ArrayKind::call(Job job, int leaf, const AddFunction& add, std::vector<void*> arguments) const {
    std::unique_lock lock(mutex_);
    auto found = helpers_.find({job, leaf});
    if (found == helpers_.end()) {
        ir::Module module;
        const std::string function = add(module, add_to(module));
        found = helpers_.try_emplace({job, leaf}, function, Runner(std::move(module), options_, threads_)).first;
    }
    lock.unlock();
    found->second.second.call(found->second.first, std::move(arguments));
}

HostArray ArrayKind::empty() const { return {name_, stored_.type.rank, stored_.type.layout}; }

HostArray ArrayKind::create(std::vector<std::int64_t> extents) const {
    HostArray array = empty();
    call(Job::Create, 0, add_creation, {&array.descriptor(), extents.data()});
    return array;
}

HostArray ArrayKind::read(const DataFile& file) const {
    ir::Module module;
    const std::vector<bool> all(stored_.type.leaves.size(), true);
    ArrayArgument argument(module, add_to(module), all, file, Backend::Jit, false);
    argument.fill(Runner(std::move(module), options_, threads_), {});
    return std::move(argument.array());
}

void ArrayKind::with_view(const HostArray& array, const std::function<void(const formats::ArrayView&)>& use) const {
    ir::Module module;
    ir::Kernel::Parameter parameter = add_to(module);
    parameter.field.name = array.name();
    ArrayArgument argument(module, parameter, {}, EmptyArray{}, Backend::Jit, true);
    argument.array() = array.alias();
    const Runner runner(std::move(module), options_, threads_);
    use(argument.view(runner));
}

void ArrayKind::transfer(Job job, const HostArray& array, const Span& span, HostArray& words) const {
    const std::vector<std::int64_t>& extents = stored_.type.leaves[span.column.leaf].extents;
    std::vector<std::int64_t> numbers{span.first, span.first + span.count};
    std::int64_t slots = ir::product(extents);
    for (const std::int64_t extent : extents) numbers.push_back(span.column.slot / (slots /= extent) % extent);
    const auto add = [&](ir::Module& module, const ir::Kernel::Parameter& parameter) {
        return add_column_transfer(module, parameter, span.column.leaf, job == Job::Set);
    };
    call(job, span.column.leaf, add, {to_read(array), &words.descriptor(), numbers.data()});
}

void ArrayKind::get(const HostArray& array, const Span& span,
                    const std::function<void(std::span<const ir::Bits>)>& use) const {
    constexpr std::int64_t batch = 1 << 14;
    HostArray words(name_, 1, words_layout());
    for (std::int64_t done = 0; done < span.count; done += batch) {
        words.descriptor().extents[0] = 0;
        transfer(Job::Get, array, {span.column, span.first + done, std::min(batch, span.count - done)}, words);
        use({reinterpret_cast<const ir::Bits*>(words.descriptor().blocks[0]), static_cast<std::size_t>(words.size())});
    }
}

void ArrayKind::set(HostArray& array, const Span& span, std::span<const ir::Bits> words) const {
    HostArray given = borrowed_words(name_, {const_cast<ir::Bits*>(words.data()), words.size()});
    transfer(Job::Set, array, span, given);
}

void ArrayKind::validate(const HostArray& array) const {
    const auto is_limited = [](const ir::Leaf& leaf) {
        return leaf.limits || leaf.tolerance || leaf.scalar == ir::Scalar::Bool;
    };
    if (std::ranges::any_of(stored_.type.leaves, is_limited)) call(Job::Validate, 0, add_validation, {to_read(array)});
}

}  // namespace layc::driver

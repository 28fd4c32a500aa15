#include "passes/gpu/serial_launch.hpp"

#include <algorithm>

#include "passes/gpu/host_variables.hpp"
#include "passes/gpu/launches.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;
using Position = Builder::Position;

/// The answer has the number of the exit taken, or 0, and then the values that go that way, one to a word.
constexpr std::int64_t answer_word = 8;

class SerialLauncher {
public:
    SerialLauncher(Module& module, Function& function, Region& region, Position end)
        : module_(module), function_(function), region_(region), end_(end), host_(module, function, region, end) {}

    void run(Position first) {
        host_.location = first->location;
        code_.ops.splice(code_.ops.end(), region_.ops, first, end_);
        note_later_uses();
        keep_on_host();
        for (const Op& op : code_.ops) {
            std::ranges::copy_if(op.results, std::back_inserter(results_), [&](Value v) { return later_.contains(v); });
        }
        Region downloads;
        Builder after(module_, function_, downloads);
        after.location = host_.location;
        lend_host_variables(module_, code_, host_, after);

        const std::set<Label> exits = analysis::effects_of(code_).exits;
        std::size_t words = results_.size();
        walk(code_, [&](const Op& op) {
            if (op.code == Opcode::Leave && exits.contains(op.label)) words = std::max(words, op.operands.size());
        });
        if (words > 0 || !exits.empty()) {
            answer_ = device_array(module_, host_, "answer", Scalar::U64, host_.index(std::int64_t(words) + 1));
        }
        launch(module_, host_, {.blocks = host_.index(1)}, [&](const Thread&) { fill_launch(exits); });
        region_.ops.splice(end_, downloads.ops);
        if (answer_ != StorageId::None) take_answer(answer_word * (std::int64_t(words) + 1));
    }

private:
    void note_later_uses() {
        const auto note = [&](const Op& op) {
            later_.insert(op.operands.begin(), op.operands.end());
            later_storages_.insert(op.storage);
        };
        for (auto op = end_; op != region_.ops.end(); ++op) note(*op), walk_inside(*op, note);
    }

    /// What the host can work out by itself, it need not wait for.
    void keep_on_host() {
        std::set<Value> on_device;
        for (auto next = code_.ops.begin(); next != code_.ops.end();) {
            const auto op = next++;
            const bool is_argument = op->code == Opcode::Load && op->operands.empty() &&
                                     function_.storage(op->storage).kind == Storage::Kind::Argument;
            const bool is_known = std::ranges::none_of(op->operands, [&](Value v) { return on_device.contains(v); }) &&
                                  (is_argument || analysis::is_speculable(function_, *op));
            if (is_known || (op->code == Opcode::Declare && later_storages_.contains(op->storage))) {
                region_.ops.splice(end_, code_.ops, op);
            } else {
                on_device.insert(op->results.begin(), op->results.end());
            }
        }
    }

    void fill_launch(const std::set<Label>& exits) {
        host_.scope({}, [&](Label done) {
            redirect_exits(code_, exits, done);
            host_.region().ops.splice(host_.region().ops.end(), code_.ops);
            if (answer_ != StorageId::None) give_answer(host_, 0, results_);
            return Values{};
        });
    }

    void redirect_exits(Region& region, const std::set<Label>& exits, Label done) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            op->parallel = false;
            for (Region& inner : op->regions) redirect_exits(inner, exits, done);
            if (op->code != Opcode::Leave || !exits.contains(op->label)) continue;
            leaves_.push_back(*op);
            Builder builder(module_, function_, region, op);
            give_answer(builder, std::ssize(leaves_), op->operands);
            op->operands.clear();
            op->label = done;
        }
    }

    void give_answer(Builder& builder, std::int64_t exit, const Values& values) const {
        const Value answer = start_of(builder, answer_);
        write_at(builder, answer, 0, builder.index(exit));
        std::int64_t offset = 0;
        for (const Value value : values) write_at(builder, answer, offset += answer_word, value);
    }

    void take_answer(std::int64_t bytes) {
        const Value answer = read_back(host_, answer_, host_.index(bytes), bytes);
        const auto read_like = [&](Values values) {
            std::int64_t offset = 0;
            for (Value& value : values) value = read_at(host_, answer, offset += answer_word, host_.type(value).scalar);
            return values;
        };
        const Value taken = read_at(host_, answer, 0, Scalar::I64);
        std::int64_t exit = 0;
        for (const Op& leave : leaves_) {
            host_.when(host_.equal(taken, host_.index(++exit)),
                       [&] { host_.leave(leave.label, read_like(leave.operands)); });
        }
        const Values copies = read_like(results_);
        ValueMap names;
        for (std::size_t index = 0; index < copies.size(); ++index) names[results_[index]] = copies[index];
        for (auto op = end_; op != region_.ops.end(); ++op) rename_operands(*op, names);
    }

    Module& module_;
    Function& function_;
    Region& region_;
    Position end_;
    Builder host_;
    Region code_;
    std::set<Value> later_;
    std::set<StorageId> later_storages_;
    Values results_;
    std::vector<Op> leaves_;
    StorageId answer_ = StorageId::None;
};

}  // namespace

void launch_serially(Module& module, Function& function, Region& region, Position first, Position end) {
    SerialLauncher(module, function, region, end).run(first);
}

}  // namespace layc::passes::gpu

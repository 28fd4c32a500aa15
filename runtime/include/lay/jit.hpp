// Compiles Lay in a running program and calls its kernels. Link the CMake target Lay::jit.
#ifndef LAY_JIT_HPP
#define LAY_JIT_HPP

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lay/jit/number.hpp"
#include "lay/jit/result.hpp"

namespace lay::jit {

enum class Target { Native, Scalar, Avx2, Avx512, Neon };

struct Options {
    /// Each as in "Bodies = soa". They win over those of the files, and those over the program's own.
    std::vector<std::string> layouts = {};
    std::vector<std::string> layout_files = {};
    /// Each as in "dt=0.01", in place of a `const`.
    std::vector<std::string> defines = {};
    Target target = Target::Native;
    /// For the parallel loops of each call. With 0, as many as OpenMP offers.
    int threads = 0;
    /// Where `print` writes.
    std::FILE* output = stdout;
    /// Lets layouts change during a long analysis, where that repays.
    bool adapt = false;
    /// Gets the lines that tell of such changes, in place of stderr. It must not use the module or its arrays.
    std::function<void(const std::string& line)> log = {};
};

struct Parameter {
    std::string name;
    /// As in "f64", "Vec3", "Bodies" and "f32[,]".
    std::string type;
    /// Of an array; 0 for a value.
    int rank = 0;
    bool is_mut = false;
    bool has_default = false;
};

struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
    /// A type, or empty.
    std::string result;
};

/// One scalar of an array's elements, or of the items of a list in them.
struct Field {
    /// As in "pos.x" and "m[0][1]"; empty in an array of scalars.
    std::string name;
    /// As in "f32". An enum is an "i32" that counts its cases.
    std::string type;
    bool is_list = false;
};

/// Copies of this refer to the same array, which may outlive its module. Positions count elements in row-major order.
class Array {
public:
    Array(const Array&) = default;
    Array& operator=(const Array&) = default;

    std::vector<std::int64_t> extents() const;
    std::int64_t size() const;
    std::vector<Field> fields() const;
    /// As it would follow `layout Name =`.
    std::string layout() const;

    /// One field of `count` elements, or of all from `first` on. For a list, T is a std::vector.
    template <class T>
    Result<std::vector<T>> get(std::string_view field = "", std::int64_t first = 0,
                               std::optional<std::int64_t> count = {}) const;

    /// The reverse, from any range. Lists take the given lengths. Nothing changes if a value does not fit.
    template <std::ranges::sized_range Values = std::vector<double>>
    Result<void> set(std::string_view field, const Values& values, std::int64_t first = 0);

    /// In the format that the name's ending picks. A failure leaves the file as it was.
    Result<void> write(const std::string& path) const;

private:
    friend class Module;
    struct State;

    explicit Array(std::shared_ptr<State> state) : state_(std::move(state)) {}

    // A list's numbers are its length and then its items.
    Result<void> load(std::string_view field, bool is_list, std::int64_t first, std::optional<std::int64_t> count,
                      const detail::Sink& take) const;
    Result<void> store(std::string_view field, bool is_list, std::int64_t first, std::int64_t count,
                       const std::function<void(const detail::Sink&)>& give);

    std::shared_ptr<State> state_;
};

/// The user's own memory, from a std::vector, a std::span or the like.
class Memory {
public:
    template <std::ranges::contiguous_range Range,
              class Element = std::remove_reference_t<std::ranges::range_reference_t<Range>>>
        requires std::ranges::borrowed_range<Range> && std::is_trivially_copyable_v<Element>
    Memory(Range&& elements)
        : data_(std::ranges::data(elements)),
          count_(std::ranges::size(elements)),
          element_size_(sizeof(Element)),
          is_const_(std::is_const_v<Element>),
          letter_(detail::letter_of<std::remove_const_t<Element>>) {}

private:
    friend class Module;

    const void* data_;
    std::size_t count_;
    std::size_t element_size_;
    bool is_const_;
    char letter_;
};

/// `bodies` or `0.5` for the next parameter, or `{"dt", 0.5}` by name. A record goes by its parts: `{"origin.x", 1}`.
class Argument {
public:
    Argument(const Array& array) : value_(array) {}
    Argument(std::string name, const Array& array) : name_(std::move(name)), value_(array) {}
    template <detail::Numeric T>
    Argument(T number) : value_(detail::number_of(number)) {}
    template <detail::Numeric T>
    Argument(std::string name, T number) : name_(std::move(name)), value_(detail::number_of(number)) {}

private:
    friend class Module;

    std::string name_;
    std::variant<Number, Array> value_;
};

/// A compiled program. Copies of this refer to the same code, which is freed with the last. Several threads may use it
/// at once; a call waits for those that use an array which either may change.
class Module {
public:
    Module(const Module&) = default;
    Module& operator=(const Module&) = default;

    /// The name stands for the source in diagnostics, and its imports are relative to it.
    static Result<Module> compile(std::string_view source, const Options& options = {},
                                  const std::string& name = "<source>");
    static Result<Module> compile_file(const std::string& path, const Options& options = {});

    const std::vector<Diagnostic>& warnings() const;
    const std::vector<Kernel>& kernels() const;

    // A type is the name of an array type, or a parameter's own, such as "f32[]".

    /// Its elements have their defaults.
    Result<Array> make(std::string_view type, const std::vector<std::int64_t>& extents) const;
    Result<Array> read(std::string_view type, const std::string& path) const;
    /// Of an array with the same fields, in any layout and from any module.
    Result<Array> copy(std::string_view type, const Array& array) const;
    /// An array that lies in this memory, which must outlive it. Extents may be left out at rank 1.
    Result<Array> bind(std::string_view type, const Memory& structs,
                       const std::vector<std::int64_t>& extents = {}) const;
    /// The same with memory for each group of the layout, such as the columns of `soa`.
    Result<Array> bind_groups(std::string_view type, const std::vector<Memory>& groups,
                              const std::vector<std::int64_t>& extents = {}) const;

    /// T takes what the kernel returns: a number, or a std::vector of the scalars of a record or fixed array.
    template <class T = void>
    Result<T> call(std::string_view kernel, const std::vector<Argument>& arguments = {}) const;

private:
    struct State;

    explicit Module(std::shared_ptr<State> state) : state_(std::move(state)) {}

    Result<void> invoke(std::string_view kernel, const std::vector<Argument>& arguments, bool wants_scalar,
                        const detail::Sink& take) const;

    std::shared_ptr<State> state_;
};

template <class T>
Result<std::vector<T>> Array::get(std::string_view field, std::int64_t first, std::optional<std::int64_t> count) const {
    std::vector<T> values;
    std::size_t items_left = 0;
    const Result<void> done = load(field, !detail::Numeric<T>, first, count, [&](const Number& number) {
        if constexpr (detail::Numeric<T>) {
            values.push_back(detail::number_as<T>(number));
        } else if (items_left == 0) {
            items_left = detail::number_as<std::size_t>(number);
            values.emplace_back();
        } else {
            values.back().push_back(detail::number_as<typename T::value_type>(number));
            --items_left;
        }
    });
    if (!done) return done.error();
    return values;
}

template <std::ranges::sized_range Values>
Result<void> Array::set(std::string_view field, const Values& values, std::int64_t first) {
    using T = std::ranges::range_value_t<Values>;
    return store(field, !detail::Numeric<T>, first, std::ranges::ssize(values), [&](const detail::Sink& take) {
        for (const T& value : values) {
            if constexpr (detail::Numeric<T>) {
                take(detail::number_of(value));
            } else {
                take(detail::number_of(std::ranges::size(value)));
                for (const std::ranges::range_value_t<T>& item : value) take(detail::number_of(item));
            }
        }
    });
}

template <class T>
Result<T> Module::call(std::string_view kernel, const std::vector<Argument>& arguments) const {
    if constexpr (std::is_void_v<T>) {
        return invoke(kernel, arguments, false, [](const Number&) {});
    } else {
        T result{};
        const Result<void> done = invoke(kernel, arguments, detail::Numeric<T>, [&](const Number& number) {
            if constexpr (detail::Numeric<T>) {
                result = detail::number_as<T>(number);
            } else {
                result.push_back(detail::number_as<typename T::value_type>(number));
            }
        });
        if (!done) return done.error();
        return result;
    }
}

}  // namespace lay::jit

#endif

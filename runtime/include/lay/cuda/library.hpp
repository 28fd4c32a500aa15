// NVIDIA's libraries are loaded on demand, so that a program builds and starts without them.
#ifndef LAY_CUDA_LIBRARY_HPP
#define LAY_CUDA_LIBRARY_HPP

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace lay::cuda {

/// No GPU can be made ready for a program. The text is one line, but for a compiler's log.
struct SetupError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// It is never unloaded: these libraries start threads of their own.
class Library {
public:
    /// Throws `missing`, and the reason.
    Library(const char* file, const std::string& missing) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
        if (handle_ == nullptr) throw SetupError(missing + " (" + dlerror() + ")");
    }

    /// One of its functions, all of which give 0 or a code for what went wrong.
    template <class... Parameters>
    class Function {
    public:
        Function(const Library& library, const char* symbol)
            : name(symbol), address_(reinterpret_cast<int (*)(Parameters...)>(library.find(symbol))) {}

        int operator()(Parameters... arguments) const { return address_(arguments...); }

        const char* name;

    private:
        int (*address_)(Parameters...);
    };

    void* find(const char* symbol) const {
        void* const address = dlsym(handle_, symbol);
        if (address == nullptr) throw SetupError(std::string("the installed CUDA is too old: ") + dlerror());
        return address;
    }

private:
    void* handle_;
};

}  // namespace lay::cuda

#endif

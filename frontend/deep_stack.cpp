#include "frontend/deep_stack.hpp"

#include <pthread.h>

#include <future>
#include <system_error>

namespace layc::frontend {

/// Enough for limits::total_depth. Only the pages that are used cost anything.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;

void run_with_deep_stack(const std::function<void()>& work) {
    using Task = std::packaged_task<void()>;
    Task task(work);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread;
    const auto start = [](void* argument) -> void* { return (*static_cast<Task*>(argument))(), nullptr; };
    const int error = pthread_create(&thread, &attributes, start, &task);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
    pthread_join(thread, nullptr);
    task.get_future().get();
}

}  // namespace layc::frontend

#include "formats/npy/parts.hpp"

#include <algorithm>

namespace layc::formats {

void for_each_run(const Extents& whole, const Box& box, bool is_column_major, std::int64_t first, std::int64_t count,
                  const std::function<void(std::int64_t, std::int64_t)>& visit) {
    if (box.extents == whole) return visit(first, count);
    const std::int64_t row = is_column_major ? box.extents.front() : box.extents.back();
    std::int64_t start = 0;
    std::int64_t length = 0;
    for (std::int64_t next = first; next < first + count;) {
        std::int64_t item = 0;
        std::int64_t stride = 1;
        std::int64_t rest = next;
        for (std::size_t step = 0; step < whole.size(); ++step) {
            const std::size_t axis = is_column_major ? step : whole.size() - 1 - step;
            item += (box.first[axis] + rest % box.extents[axis]) * stride;
            rest /= box.extents[axis];
            stride *= whole[axis];
        }
        if (item != start + length) {
            if (length > 0) visit(start, length);
            start = item, length = 0;
        }
        const std::int64_t more = std::min(row - next % row, first + count - next);
        length += more;
        next += more;
    }
    if (length > 0) visit(start, length);
}

}  // namespace layc::formats

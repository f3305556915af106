#include "io/files/ordered_write.h"

#include <future>

#include "core/parallel.h"

namespace voxflow {

void write_in_order(const Descriptor& file, std::size_t count,
                    const std::function<std::vector<std::byte>(std::size_t)>& piece) {
  // Each piece waits for the one before it to be written, or to fail.
  std::vector<std::promise<void>> written(count);
  std::vector<std::future<void>> turns;
  turns.reserve(count);
  for (auto& promise : written) turns.push_back(promise.get_future());
  parallel_for(count, [&](std::size_t index) {
    try {
      const std::vector<std::byte> bytes = piece(index);
      if (index > 0) turns[index - 1].get();
      file.write(bytes);
      written[index].set_value();
    } catch (...) {
      written[index].set_exception(std::current_exception());
      throw;
    }
  });
}

}  // namespace voxflow

#pragma once

#include <cstring>

#include "cli/support/command_fixture.h"
#include "core/text/text.h"
#include "io/image/read.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "support/phantom.h"

namespace voxflow {

class Chains : public CommandTest {
 protected:
  Chains() {
    put("shift.nii", field_of(grid, Affine{.offset = {2, 0, 0}}));
    put("turn.mat", turn);
  }

  void put(const std::string& name, const Field& field) const {
    publish(name, [&](Outputs& to) { write_image(to, folder / name, field); });
  }
  void put(const std::string& name, const Affine& map) const {
    publish(name, [&](Outputs& to) { write_transform(to, folder / name, map); });
  }
  void put(const std::string& name, const Image& image) const {
    publish(name, [&](Outputs& to) { write_image(to, folder / name, image); });
  }
  Image load(const std::string& name) const { return read_image(folder / name, {}, {}); }

  Image numbered(const ImageLayout& layout) const {
    Image image = allocate_image(layout);
    std::vector<float> numbers(image.values());
    for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = 1 + at % 101;
    copy_pixels(pixels_of(numbers), {image.data.get(), image.type}, numbers.size());
    return image;
  }

  /// `line` holds the arguments, between single spaces.
  static Words words_of(std::string_view line) {
    const std::vector<std::string_view> words = split(line, ' ');
    return {words.begin(), words.end()};
  }
  testing::AssertionResult runs(const std::string& line) const { return succeeded(voxflow(words_of(line))); }

  // Where a NIfTI-1 header has its fields.
  static constexpr int intent_code_at = 68;
  static constexpr int slope_at = 112;
  static constexpr int qform_code_at = 252;
  static constexpr int sform_code_at = 254;
  static constexpr int voxels_at = 352;

  template <typename Number>
  Number peek(const std::string& name, std::size_t offset) const {
    Number number;
    std::memcpy(&number, &contents_of(folder / name).at(offset), sizeof number);
    return number;
  }
  template <typename Number>
  void poke(const std::string& name, std::size_t offset, Number number) const {
    std::string bytes = contents_of(folder / name);
    std::memcpy(&bytes.at(offset), &number, sizeof number);
    save(name, bytes);
  }

  const Grid grid = centered_grid({20, 18, 16});
  const Affine turn{Mat3::rotation({0, 0, 0.3}), {1, -2, 0.5}};

 private:
  void publish(const std::string& name, const std::function<void(Outputs&)>& write) const {
    Outputs outputs({folder / name}, {});
    write(outputs);
    outputs.commit();
  }
};

}  // namespace voxflow

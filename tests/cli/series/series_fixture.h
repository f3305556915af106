#pragma once

#include "cli/support/command_fixture.h"
#include "core/text/text.h"
#include "io/image/frame_writer.h"

namespace voxflow {

/// For series whose outputs go to the folder "out".
class SeriesTest : public CommandTest {
 protected:
  using FrameAt = std::function<Volume(int)>;

  void save_frames(const std::string& name, const ImageLayout& layout, const FrameAt& frame_at) const {
    Outputs outputs({folder / name}, {});
    FrameWriter writer(outputs, folder / name, layout);
    for (int frame = 0; frame < layout.frames; ++frame) writer.write(frame, frame_at(frame));
    writer.finish();
    outputs.commit();
  }

  Words column(const std::string& name) const {
    const std::string text = contents_of(folder / "out/frames.csv");
    const std::vector<std::string_view> lines = split(text, '\n');
    const std::vector<std::string_view> header = split(lines[0], ',');
    const auto place = std::ranges::find(header, name) - header.begin();
    Words cells;
    for (std::size_t line = 1; line + 1 < lines.size(); ++line) cells.emplace_back(split(lines[line], ',').at(place));
    return cells;
  }
};

}  // namespace voxflow

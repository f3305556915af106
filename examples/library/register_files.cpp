// Registers two scans of one person through voxflow's library.
#include <voxflow.h>

#include <iostream>

int main(int count, char** words) {
  namespace vf = voxflow::v1;
  if (count != 4) {
    std::cerr << "Usage: register_files FIXED MOVING FIELD\n";
    return 2;
  }
  try {
    vf::RegisterOptions options;
    options.settings = {{"preset", "followup"}};
    const vf::Registration result = vf::register_pair(vf::read_volume(words[1]), vf::read_volume(words[2]), options);
    vf::write_field(words[3], result.field);
    std::cout << result.report;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

// The helper process of the test programs and fuzzers, whose `main` is not ours.
#include "io/helper_tasks.h"

int main(int count, char** words) {
  voxflow::serve_if_helper(count, words, voxflow::helper_tasks());
  return 2;
}

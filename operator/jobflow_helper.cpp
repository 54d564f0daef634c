#include <string>
#include <vector>

#include "helper/helper.hpp"

int main(int argc, char** argv) {
  return jobflow::helper::run(std::vector<std::string>(argv + 1, argv + argc));
}

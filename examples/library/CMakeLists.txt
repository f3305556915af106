# A project of its own, which uses an installed voxflow.
cmake_minimum_required(VERSION 3.16)
project(register_files LANGUAGES CXX)

find_package(voxflow 0.1 REQUIRED)
add_executable(register_files register_files.cpp)
target_link_libraries(register_files PRIVATE voxflow::voxflow)

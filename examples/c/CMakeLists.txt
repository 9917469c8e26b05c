cmake_minimum_required(VERSION 3.16)
project(breathe C)

find_package(Spirant REQUIRED)
add_executable(breathe breathe.c)
target_link_libraries(breathe Spirant::static)

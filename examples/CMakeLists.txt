# The examples as a CMake project. It finds the MPI whose mpiexec is on PATH, or the one in MPI_HOME.
#
#     cmake -S . -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(examples C CXX Fortran)
find_package(MPI REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
enable_testing()

function(example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:${name}>)
endfunction()

foreach(name heat kmeans streams task_pool transpose)
  example(${name} ${name}.c MPI::MPI_C Threads::Threads m)
endforeach()
example(streams_cxx streams.cpp MPI::MPI_CXX OpenMP::OpenMP_CXX)
example(streams_fortran streams.f90 MPI::MPI_Fortran)

# scripts/package chooses among these.
cuda: [none, "13.0"]
mpi: [openmpi, mpich]
python: ["3.12"]

c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]

# What conda-forge's own pinning would supply.
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]

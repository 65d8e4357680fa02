# Writes spirv_names.inc from SPIRV-Headers: one C string with a line "ENUMERATION NUMBER NAME" for
# each value that a message may name.

find_file(SPIRV_HEADER spirv/unified1/spirv.h REQUIRED)

block()
    set(enumerations "Op|Capability|BuiltIn|StorageClass|ExecutionModel|ExecutionMode|Dim")
    set(pattern "^ *Spv(${enumerations}|AddressingModel|MemoryModel)([A-Za-z0-9_]+) = ([0-9]+),")
    file(STRINGS ${SPIRV_HEADER} lines REGEX ${pattern})
    list(TRANSFORM lines REPLACE ${pattern} "\"\\\\n\\1 \\3 \\2\"")
    list(JOIN lines "\n" names)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/spirv_names.inc CONTENT "${names}\n")
endblock()

target_include_directories(lathe PRIVATE ${PROJECT_BINARY_DIR}/generated)

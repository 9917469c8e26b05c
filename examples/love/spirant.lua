-- Loads the library through LuaJIT's FFI, from the folder that `./run dist` made.
local ffi = require("ffi")

---@param home string
---@return any library
return function(home)
    local file = assert(io.open(home .. "/include/spirant.h"))
    -- The FFI has no preprocessor.
    ffi.cdef((file:read("*a"):gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")))
    file:close()
    local names = { Windows = "spirant_c.dll", OSX = "libspirant_c.dylib" }
    return ffi.load(home .. "/lib/" .. (names[ffi.os] or "libspirant_c.so"))
end

# Gives the targets Spirant::shared and Spirant::static.
if(TARGET Spirant::shared)
    return()
endif()
get_filename_component(_spirant "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Spirant::shared SHARED IMPORTED)
set_target_properties(Spirant::shared PROPERTIES
    IMPORTED_LOCATION "${_spirant}/lib/${CMAKE_SHARED_LIBRARY_PREFIX}spirant_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
    IMPORTED_IMPLIB "${_spirant}/lib/spirant_c.dll.lib"
    INTERFACE_INCLUDE_DIRECTORIES "${_spirant}/include")

add_library(Spirant::static STATIC IMPORTED)
set_target_properties(Spirant::static PROPERTIES
    IMPORTED_LOCATION "${_spirant}/lib/${CMAKE_STATIC_LIBRARY_PREFIX}spirant_c${CMAKE_STATIC_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${_spirant}/include"
    INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")

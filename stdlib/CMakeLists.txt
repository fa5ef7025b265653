rsl_library(rsl_stdlib FOLDERS . PUBLIC rsl_support)
file(GLOB modules CONFIGURE_DEPENDS *.rsl)
rsl_embed(rsl_stdlib stdlib.inc ${modules})

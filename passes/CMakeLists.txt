rsl_library(rsl_passes FOLDERS . PUBLIC rsl_model)

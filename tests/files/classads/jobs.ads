ClusterId = 7
ProcId = 0
ProjectName = "Genomes"
RequestCpus = 1
RequestMemory = 1024
Requirements = (TARGET.OpSys == "linux") && (TARGET.Memory >= RequestMemory)
Rank = TARGET.Cpus

ClusterId = 8
ProcId = 0
ProjectName = "Genomes"
RequestCpus = 1
RequestMemory = 8192
Requirements = (TARGET.Arch == "X86_64") && (TARGET.Memory >= RequestMemory)

MyType = "Machine"
Name = "slot1@alder"
MyCurrentTime = 1760000000
Arch = "X86_64"
OpSys = "LINUX"
Site = "north"
OsVersion = "9"
Cpus = 8
Memory = 7800
Disk = 50000000
HasDocker = true
START = TARGET.ProjectName =!= undefined
WithinResourceLimits = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory
Requirements = START && (WithinResourceLimits)

MyType = "Machine"
Name = "slot1@birch"
MyCurrentTime = 1760000005
Arch = "X86_64"
OpSys = "LINUX"
Site = "north"
OsVersion = "8"
Cpus = 16
Memory = 7800
Disk = 90000000
START = TARGET.ProjectName =!= undefined && (DESIRED_Sites =?= undefined || stringListMember(Site, DESIRED_Sites))
WithinResourceLimits = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory
Requirements = START && (WithinResourceLimits)

MyType = "Machine"
Name = "slot1@cedar"
Arch = "aarch64"
OpSys = "LINUX"
Site = "south"
OsVersion = "9"
PartitionableSlot = true
Cpus = 2
Memory = 2000
Disk = 1000000
TotalSlotCpus = 32
TotalSlotMemory = 64000
TotalSlotDisk = 8.0E7
START = TARGET.ProjectName == "Genomes"
WithinResourceLimits = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory
Requirements = START && (WithinResourceLimits)

MyType = "Machine"
Name = "slot1_1@cedar"
Arch = "aarch64"
OpSys = "LINUX"
Site = "south"
OsVersion = "9"
SlotType = "Dynamic"
Cpus = 30
Memory = 62000
Disk = 79000000
Requirements = false

MyType = "Machine"
Name = "slot1@a"
Arch = "X86_64"
Cpus = 2
Memory = 4096
TotalDisk = Disk * 2
Disk = 1000
Tags = { "x", 2 }
Until = 1500
Requirements = Owner =!= "guest" && time() < Until && RequestMemory <= Memory / Cpus
LastHeardFrom = 900

MyType = "Machine"
Name = "slot1@b"
Arch = "X86_64"
Cpus = 1
Memory = 100
Requirements = true

MyType = "Machine"
Name = "slot1_1@b"
SlotType = "Dynamic"
LastHeardFrom = 1000
